// A session whose hooks run in this process, and whose commands run for real.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { sourceOfEvent } from '../../lib/admission/call-source.ts';
import { admitCommandEvent } from '../../lib/admission/command-event.ts';
import { compareAfter } from '../../lib/admission/save-after.ts';
import { saveTurn } from '../../lib/admission/save-turn.ts';
import { admitToolEvent } from '../../lib/admission/tool-event.ts';
import { savedAround } from '../../lib/saves/history.ts';
import { listPoints } from '../../lib/saves/list.ts';
import { savesFolder } from '../../lib/saves/marks.ts';
import { describeRestored } from '../../lib/saves/restoring/report.ts';
import { readWishes } from '../../lib/saves/restoring/request.ts';
import { restore } from '../../lib/saves/restoring/restore.ts';
import { withStore } from '../../lib/saves/store.ts';
import { namesIn } from '../../lib/system/files.ts';
import { createSandbox, eventually, fingerprint, type Sandbox } from '../support/sandbox.ts';

export const SESSION = '0b6a1f52-0000-4000-8000-000000000000';

let calls = 0;

export function sessionIn(box: Sandbox, cwd: string, sessionId = SESSION, program = 'bash') {
  const source = {
    agent: 'claude',
    caller: { sessionId },
    cwd,
    launchFolder: cwd,
    transcript: '',
    client: process.pid,
    canAsk: true,
    install: 'settings' as const,
  };
  const turn = async (script: 'user-prompt-submit' | 'stop') =>
    (await saveTurn(box.root, { ...source, kind: 'session' }, script, 60_000)).notice;
  return {
    prompt: () => turn('user-prompt-submit'),
    stop: () => turn('stop'),
    /** `before` and `after` are what the user is told on each side of the command. */
    async run(command: string, meanwhile?: () => Promise<unknown>) {
      const event = {
        ...source,
        kind: 'command' as const,
        command,
        folder: cwd,
        shell: program,
        callId: `call${calls++}`,
      };
      const { objection, notice: before } = await admitCommandEvent(box.root, event, '');
      if (objection?.decision === 'deny') throw new Error(objection.reason);
      await meanwhile?.();
      shell(box, cwd, command, program);
      const { notice: after, context } = await compareAfter(box.root, sourceOfEvent(event), command);
      return { before, after, context };
    },
    async write(path: string, content: string | Buffer, tool = 'Write') {
      const paths = [resolve(cwd, path)];
      await admitToolEvent(box.root, {
        ...source,
        kind: 'edit',
        tool,
        paths,
        partial: tool === 'Write' ? [] : paths,
        input: {},
      });
      fs.mkdirSync(dirname(paths[0]), { recursive: true });
      fs.writeFileSync(paths[0], content);
    },
  };
}

/** A command that no hook sees, as when a person types it. */
export function shell(box: Sandbox, cwd: string, command: string, program = 'bash') {
  const { status, stdout, stderr } = spawnSync(program, ['-c', command], {
    cwd,
    env: box.env,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command}: ${stderr}`);
  return stdout;
}

/** What `rootbound restore` does, and what it says of that. */
export async function restoreIn(
  box: Sandbox,
  cwd: string,
  typed: string[] = [],
  options: { from?: string; to?: string; staged?: boolean; dryRun?: boolean } = {},
) {
  const said = await withStore(box.root, async (store) => {
    const paths = typed.map((one) => ({ typed: one, path: resolve(cwd, one) }));
    const lines = [];
    for (const wish of await readWishes(store, cwd, paths, options.from))
      lines.push(
        ...describeRestored(box.root, await restore(store, { ...options, ...wish }), options.dryRun ?? false),
      );
    return lines.join('\n');
  });
  return said ?? '';
}

/** What `rootbound saves` lists. */
export async function savesIn(box: Sandbox, cwd: string) {
  const points = await withStore(box.root, async (store) =>
    Promise.all((await savedAround(store, cwd)).map((saved) => listPoints(store, saved))),
  );
  return (points ?? []).flat().sort((one, other) => Number(other.id) - Number(one.id));
}

/** On a busy machine a hook leaves its save to a process of its own. */
export function backgroundSaves(box: Sandbox) {
  const marks = namesIn(savesFolder(box.root)).filter((name) => name.startsWith('background-'));
  const pids = marks.map((name) => Number.parseInt(box.read(resolve(savesFolder(box.root), name))));
  return eventually(() => !pids.some(isAtWork), 'the saves in the background');
}

/** One that has ended may not have been reaped, in a namespace with no init. */
const isAtWork = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);

export const filesOf = (top: string) => fingerprint(top, /(^|\/)\.git$/);

export const COMMITTED = { 'a.txt': 'a\n', 'src/b.txt': 'b\n', '.gitignore': '.env\ndata/\nnode_modules/\n' };

/** A repository with a session in it. `sh` is the person's shell. */
export function createProject(
  test: Parameters<typeof createSandbox>[0],
  files: Record<string, string> = COMMITTED,
) {
  const box = createSandbox(test);
  const app = box.repo('app', files);
  return {
    box,
    app,
    agent: sessionIn(box, app),
    sh: (command: string) => shell(box, app, command),
    read: (path: string) => box.read(resolve(app, path)),
    restore: (typed?: string[], options?: Parameters<typeof restoreIn>[3]) =>
      restoreIn(box, app, typed, options),
    saves: () => savesIn(box, app),
    configure: (saves: object) => box.write(`${box.config}/rootbound/config.json`, JSON.stringify({ saves })),
  };
}
