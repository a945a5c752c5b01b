// A session that started under 0.2.0 holds that release's hooks while `init` replaces the program beneath them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { shellCommand } from '../../lib/system/text.ts';
import { unpack } from '../released/unpack.ts';
import { bash, runClaude } from '../support/claude.ts';
import { runOpencode } from '../support/opencode.ts';
import { runPi } from '../support/pi.ts';
import { cli } from '../support/sandbox.ts';

const shellCalls = (commands: string[]) =>
  commands.map((command) => ({ name: 'bash', input: { command, description: 'A command' } }));

/** Each gives what the model was told of its commands. pi and OpenCode load their plugin once, at the start. */
const CLIENTS = {
  async claude(box, cwd: string, commands: string[]) {
    // The client would otherwise read the new hooks as soon as they are written.
    const held = box.write('held.json', box.read('home/.claude/settings.json'));
    const args = [
      '--settings',
      held,
      '--setting-sources',
      'project',
      '--strict-mcp-config',
      '--add-dir',
      box.dir,
    ];
    const { calls } = await runClaude(box, { cwd, args, steps: commands.map((command) => bash(command)) });
    return calls.map(({ result }) => result);
  },
  pi: async (box, cwd: string, commands: string[]) =>
    (await runPi(box, { cwd, calls: shellCalls(commands) })).results,
  opencode: async (box, cwd: string, commands: string[]) =>
    (await runOpencode(box, { cwd, calls: shellCalls(commands) })).results,
};

for (const [agent, run] of Object.entries(CLIENTS)) {
  test(`a running session of ${agent} is guarded, and gets save points, from the upgrade on`, async (t) => {
    const { box } = unpack(t, 'release-0.2.0.tar.gz');
    const [main, tree] = [box.path('shop'), box.path('far-app')];
    box.write(join(tree, 'draft.txt'), 'the only copy');
    const [upgraded, stray] = await run(box, tree, [
      shellCommand([process.execPath, cli, 'init']),
      'git -C ../shop clean -fd && git -C ../shop rm README.md',
      'git clean -fd',
    ]);
    assert.match(upgraded, /Protected from the next session on/);
    assert.match(stray, /This session works in the worktree/);
    assert.ok(fs.existsSync(join(main, 'README.md')));
    assert.equal(fs.existsSync(join(tree, 'draft.txt')), false);
    await box.ok(['restore'], { cwd: tree });
    assert.equal(box.read(join(tree, 'draft.txt')), 'the only copy');
  });
}
