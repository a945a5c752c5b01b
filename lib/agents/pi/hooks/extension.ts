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

  async function close({ toolCallId }, result, context) {
    const command = openCommands.get(toolCallId);
    if (openCommands.delete(toolCallId)) await report('post-shell', { ...command, ...result }, context);
  }

  on('before_agent_start', async (_, context) => {
    const sessionId = context.sessionManager.getSessionId();
    if (sessionId === startedSession) return undefined;
    startedSession = sessionId;
    const { context: content } = await report('session-start', { sessionId, cwd: context.cwd }, context);
    return content ? { message: { customType: 'rootbound', content, display: false } } : undefined;
  });

  on('tool_call', async ({ toolName, toolCallId, input }, context) => {
    if (!['bash', 'write', 'edit'].includes(toolName)) return undefined;
    const sessionId = context.sessionManager.getSessionId();
    // Git hooks link commits by it. A newer pi sets it by itself.
    process.env.PI_SESSION_ID = sessionId;
    const call = { toolName, toolCallId, input, sessionId, cwd: context.cwd };
    const { refusal: reason } = await report(toolName === 'bash' ? 'pre-shell' : 'pre-tool-use', call, context);
    if (reason) return { block: true, reason };
    if (toolName === 'bash') openCommands.set(toolCallId, call);
    return undefined;
  });

  on('tool_result', async (event, context) => {
    const ending = event.content.at(-1)?.text?.slice(-100);
    await close(event, { isError: Boolean(event.isError), ending }, context);
  });

  // A call that another extension has blocked ends without a result.
  on('tool_execution_end', (event, context) => close(event, {}, context));
}
`;
