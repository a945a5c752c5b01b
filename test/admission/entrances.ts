// The four ways in. Each answers a write with "passed", or with the reason for its refusal.
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { guardEdit, sessionRoot } from '../../lib/index.ts';
import { connect, textOf } from '../mcp/proxy/connect.ts';
import { recordedCall } from '../routing/calls.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { serveStdio } from '../support/serve.ts';

interface Entrance {
  write(session: string, cwd: string, path: string, content?: string): Promise<string>;
  /** Only where rootbound sees shell commands. It gives the reason if the command is held, and else runs it. */
  command?(cwd: string, command: string): Promise<string>;
  /** Whether it chooses a call's checkout. A client's own tools are not routed. */
  routes: boolean;
}

type Open = (t, box: Sandbox, workspace: string) => Entrance | Promise<Entrance>;

const hooks: Open = (_, box) => ({
  routes: false,
  async write(session, cwd, path, content = '') {
    const call = { session_id: session, cwd, tool_name: 'Write', tool_input: { file_path: path, content } };
    const { reply } = await box.hook('pre-tool-use', call);
    return reply.hookSpecificOutput?.permissionDecisionReason ?? reply.systemMessage ?? 'passed';
  },
  async command(cwd, command) {
    const call = {
      session_id: basename(cwd),
      cwd,
      tool_name: 'Bash',
      tool_use_id: randomUUID(),
      tool_input: { command },
    };
    const objection = (await box.hook('pre-shell', call)).reply.hookSpecificOutput;
    if (objection) return objection.permissionDecisionReason;
    const { status } = await box.run('bash', ['-c', `${command}\nexit $?`], { cwd });
    const failure = { hook_event_name: 'PostToolUseFailure', error: `Exit code ${status}` };
    await box.hook('post-shell', { ...call, ...(status !== 0 && failure) });
    return 'ran';
  },
});

const proxy: Open = async (_, box, workspace) => {
  const client = await connect(box, workspace);
  return {
    routes: true,
    async write(sessionId, cwd, path, content = '') {
      const result = await client.call(cwd, { path, content }, { name: 'save', sessionId });
      return result.isError ? textOf(result) : 'passed';
    },
  };
};

const serve: Open = async (t, box, workspace) => {
  const { call } = await serveStdio(t, box, workspace);
  return {
    routes: true,
    async write(session, cwd, path, content = '') {
      // The limit on a message is the point, and not that on a file.
      const input = content ? { path, old_string: content, new_string: '' } : { path, new_string: '' };
      const { isError, text } = await call('edit', input, { cwd, session });
      return isError && !(content && /does not exist/.test(text)) ? text : 'passed';
    },
    command: async (cwd, command) => (await call('bash', { command }, { cwd, session: basename(cwd) })).text,
  };
};

const library: Open = (_, box, workspace) => ({
  routes: true,
  async write(sessionId, cwd, path, content = '') {
    try {
      const routed = await sessionRoot(
        box.root,
        workspace,
        recordedCall(box, cwd, { path, content }, { sessionId }),
      );
      const verdict = await guardEdit(
        box.root,
        routed.callerCheckout,
        [resolve(routed.path, path)],
        routed.caller,
      );
      return verdict?.reason ?? 'passed';
    } catch (error) {
      return error.message;
    }
  },
});

export const ENTRANCES = { hooks, proxy, serve, library };
