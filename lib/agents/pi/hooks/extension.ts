/** What pi loads, under either of its names. */
export const extensionSource = `
export default function (pi) {
  const openCommands = new Map();
  let startedSession;

  // A handler that throws would block the call.
  const on = (name, handler) => pi.on(name, (event, context) => handler(event, context).catch(() => {}));

  async function report(script, call, context) {
    const { systemMessage, ...answer } = await runHook(script, call);
    if (systemMessage && context.hasUI) context.ui.notify(systemMessage, 'warning');
    else if (systemMessage) console.error(systemMessage);
    return answer;
  }

  // Gives what the model is to be told with the result.
  async function close({ toolCallId }, result, context) {
    const { told, ...command } = openCommands.get(toolCallId) ?? {};
    if (!openCommands.delete(toolCallId)) return [];
    return [told, (await report('post-shell', { ...command, ...result }, context)).context].filter(Boolean);
  }

  const sessionIn = (context) => ({ sessionId: context.sessionManager.getSessionId(), cwd: context.cwd });

  // A fork is new for as long as all its messages are older than itself.
  function forkedFrom({ sessionManager }) {
    const { parentSession, timestamp } = sessionManager.getHeader() ?? {};
    const isOwn = (entry) => entry.type === 'message' && entry.timestamp > timestamp;
    return parentSession && !sessionManager.getEntries().some(isOwn) ? parentSession : undefined;
  }

  on('before_agent_start', async (_, context) => {
    const session = sessionIn(context);
    await report('user-prompt-submit', session, context);
    if (session.sessionId === startedSession) return undefined;
    startedSession = session.sessionId;
    const { context: content } = await report('session-start', { ...session, forkedFrom: forkedFrom(context) }, context);
    return content ? { message: { customType: 'rootbound', content, display: false } } : undefined;
  });

  on('tool_call', async ({ toolName, toolCallId, input }, context) => {
    if (!/^(bash|write|edit|mcp__.*)$/.test(toolName)) return undefined;
    const sessionId = context.sessionManager.getSessionId();
    // Git hooks link commits by it. A newer pi sets it by itself.
    process.env.PI_SESSION_ID = sessionId;
    const call = { toolName, toolCallId, input, sessionId, cwd: context.cwd };
    const script = toolName === 'bash' ? 'pre-shell' : 'pre-tool-use';
    const { refusal: reason, context: told } = await report(script, call, context);
    if (reason) return { block: true, reason };
    if (toolName === 'bash') openCommands.set(toolCallId, { ...call, told });
    return undefined;
  });

  on('tool_result', async (event, context) => {
    const ending = event.content.at(-1)?.text?.slice(-100);
    const told = await close(event, { isError: Boolean(event.isError), ending }, context);
    return told.length > 0 ? { content: [...event.content, ...told.map((text) => ({ type: 'text', text }))] } : undefined;
  });

  // A call that another extension has blocked ends without a result.
  on('tool_execution_end', (event, context) => close(event, {}, context));

  on('agent_end', async (_, context) => void (await report('stop', sessionIn(context), context)));
}
`;
