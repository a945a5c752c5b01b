// A session's events, given to the admission as its hooks would give them.
import { randomUUID } from 'node:crypto';
import { admitCommandEvent } from '../../lib/admission/command-event.ts';
import { admitSessionEvent } from '../../lib/admission/session-event.ts';
import { admitToolEvent } from '../../lib/admission/tool-event.ts';
import type { Sandbox } from './sandbox.ts';

export function actAs(box: Sandbox, sessionId: string, agentId?: string) {
  const event = (cwd: string, detail: object) => ({
    agent: 'claude',
    caller: { sessionId, agentId },
    cwd,
    launchFolder: cwd,
    transcript: '',
    canAsk: true,
    install: 'settings',
    ...detail,
  });
  /** The objection, if there is one. What is let through is then really done. */
  async function write(cwd: string, path: string) {
    const { objection } = await admitToolEvent(box.root, event(cwd, { kind: 'edit', paths: [path] }));
    if (!objection) box.write(path, `${sessionId}\n`);
    return objection;
  }
  /** Only asks. */
  async function judge(cwd: string, command: string, more = {}) {
    const detail = { kind: 'command', command, folder: cwd, shell: 'bash', ...more };
    return (await admitCommandEvent(box.root, event(cwd, detail), 'test')).objection;
  }
  async function run(cwd: string, command: string) {
    const objection = await judge(cwd, command);
    if (!objection) await box.run('bash', ['--norc', '-c', command], { cwd });
    return objection;
  }
  return {
    write,
    judge,
    /** The whole reply to any event of a tool. */
    tool: (cwd: string, detail: object) => admitToolEvent(box.root, event(cwd, detail)),
    run,
    start: (cwd: string, cause?: string, launchFolder = cwd) =>
      admitSessionEvent(box.root, 'claude', event(cwd, { kind: 'session', cause, launchFolder })),
    /** The worktree to which it is held while it stands in `main`, as a refusal names it. */
    async heldTo(main: string) {
      const asked = event(main, { kind: 'edit', paths: [`${main}/probe`], input: randomUUID() });
      const { objection } = await admitToolEvent(box.root, asked);
      return objection && /works in the worktree (.*?), but/.exec(objection.reason)?.[1];
    },
  };
}
