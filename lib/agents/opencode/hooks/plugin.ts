/** What OpenCode loads. It takes every export for a plugin, so there is only one. */
export const pluginSource = `
const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'apply_patch'];

export const Rootbound = async ({ client, directory }) => {
  const openCommands = new Map();
  const parents = new Map();
  const startedSessions = new Set();
  const keyOf = (call) => \`\${call?.sessionID} \${call?.callID}\`;
  const show = async (message) => client.tui.showToast({ body: { message, variant: 'warning' } });

  // A subagent has a session of its own, under the user's.
  async function userSessionOf(id) {
    try {
      if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data.parentID);
      return parents.get(id) ? await userSessionOf(parents.get(id)) : id;
    } catch {
      return id;
    }
  }

  async function report(script, call) {
    const userSession = await userSessionOf(call.sessionID);
    const answer = await runHook(script, { ...call, userSession, directory });
    if (answer.systemMessage) show(answer.systemMessage).catch(() => {});
    return answer;
  }

  // Gives what the model is to be told with the result.
  async function close(call, exit) {
    const { told, ...command } = openCommands.get(keyOf(call)) ?? {};
    if (!openCommands.delete(keyOf(call))) return [];
    return [told, (await report('post-shell', { ...command, exit })).context].filter(Boolean);
  }

  return {
    'chat.message': async ({ sessionID }, { message }) => {
      if ((await userSessionOf(sessionID)) !== sessionID) return;
      await report('user-prompt-submit', { sessionID });
      if (startedSessions.has(sessionID)) return;
      startedSessions.add(sessionID);
      const { context } = await report('session-start', { sessionID });
      if (context && message) message.system = [message.system, context].filter(Boolean).join('\\n');
    },
    'tool.execute.before': async ({ tool, sessionID, callID }, output) => {
      if (tool !== 'bash' && !EDIT_TOOLS.includes(tool)) return;
      const call = { tool, sessionID, callID, args: output?.args, started: false };
      const { refusal, context } = await report(tool === 'bash' ? 'pre-shell' : 'pre-tool-use', call);
      if (refusal) throw new Error(refusal);
      if (tool === 'bash') openCommands.set(keyOf(call), { ...call, told: context });
    },
    // This comes once the command is permitted, just before it starts. Git hooks link its commits by the id.
    'shell.env': async (call, output) => {
      if (call?.sessionID && output?.env) output.env.OPENCODE_SESSION_ID = await userSessionOf(call.sessionID);
      if (openCommands.has(keyOf(call))) openCommands.get(keyOf(call)).started = true;
    },
    'tool.execute.after': async (call, output) => {
      const told = await close(call, output?.metadata?.exit);
      if (told.length > 0 && output) output.output = [output.output, ...told].join('\\n\\n');
    },
    // A call that is turned down, or fails, has no "after".
    event: async ({ event }) => {
      const part = event?.properties?.part;
      if (part?.state?.status === 'error') await close(part);
      if (event?.type === 'session.idle') await report('stop', { sessionID: event.properties?.sessionID });
    },
  };
};
`;
