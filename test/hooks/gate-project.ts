// A project with every kind of neighbour that the gate has to notice, and a way to ask the gate in each shell.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { createSandbox, repository } from '../support/sandbox.ts';
import { toolProgram } from '../support/tools.ts';

export const GATE = join(repository, 'dist/hooks/gate.sh');

/** What `sh` is on Debian, on macOS and Fedora, and on Alpine. There is no busybox for macOS. */
export const SHELLS = [
  ['dash'],
  ['bash', '--posix'],
  ...(process.platform === 'linux' ? [[toolProgram('busybox'), 'sh']] : []),
];

export function gateProject(t) {
  const box = createSandbox(t);
  const main = box.repo('app', { 'src/a.txt': 'a\n', 'notes.md': 'n\n' });
  const [own, other] = [box.worktree(main, 'app/.worktrees/w'), box.worktree(main, 'öther')];
  box.worktree(main, join(own, 'inner'));
  box.repo(join(own, 'vendor'));
  fs.symlinkSync(join(main, 'src'), join(own, 'shared'));
  fs.symlinkSync(join(main, 'src'), join(own, 'main src'));
  fs.symlinkSync(join(main, 'notes.md'), join(own, 'link.md'));
  fs.symlinkSync(own, box.path('alias'));
  fs.symlinkSync(main, join(own, 'up'));
  for (const top of [main, own, other]) box.write(join(top, 'src/a.txt'), 'not committed\n');
  return { box, main, own, other };
}

export const payloadOf = (cwd, input, caller = { sessionId: 's1' }, transcript = '/t.jsonl') => ({
  session_id: caller.sessionId,
  transcript_path: transcript,
  cwd,
  agent_id: caller.agentId,
  // Keys of the same names lie further down too.
  effort: { cwd: '/', session_id: 'other' },
  hook_event_name: 'PreToolUse',
  tool_name: 'command' in input ? 'Bash' : 'content' in input ? 'Write' : 'Edit',
  tool_input: input,
  tool_use_id: 'toolu_1',
});

export const scriptFor = (payload) => (payload.tool_name === 'Bash' ? 'pre-shell' : 'pre-tool-use');

/** Whether the gate ends the hook by itself. If not, the program behind it must get every byte. */
export function passes(box, payload, [shell, ...flags] = SHELLS[0]) {
  const input = `${JSON.stringify(payload)}\n`;
  const { status, stdout, stderr } = spawnSync(shell, [...flags, GATE, scriptFor(payload), 'cat'], {
    input,
    env: { ...box.env, LANG: 'C.UTF-8' },
    encoding: 'utf8',
    maxBuffer: 2 ** 24,
  });
  assert.deepEqual([status, stderr], [0, '']);
  if (stdout !== '') assert.equal(stdout.trimEnd(), input.trimEnd());
  return stdout === '';
}
