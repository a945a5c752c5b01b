import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shellCommand } from '../../lib/system/text.ts';
import { cli, createSandbox } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';

const ESCAPE = '\u001B[';

/** Runs rootbound on a real pseudo-terminal of 80 columns, and gives all that it showed. */
async function onTerminal(box, words: string[], env = {}) {
  const command = `stty cols 80; ${shellCommand([process.execPath, cli, ...words])}`;
  const args =
    process.platform === 'linux' ? ['-qec', command, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', command];
  // `script` takes the end of its input for the user's, so that stays open.
  const { done } = box.start('script', args, { cwd: box.home, env: { TERM: 'xterm-256color', ...env } });
  const { status, stdout } = await done;
  assert.equal(status, 0, stdout);
  return stdout.replaceAll('\r\n', '\n');
}

function project(t) {
  const box = createSandbox(t);
  const app = box.repo('home/app');
  const worktree = box.worktree(app, `home/app/trees/${'a-long-name-'.repeat(8)}`);
  claudeSession(box, worktree, { prompt: 'A long first prompt. '.repeat(9) });
  claudeSession(box, box.worktree(app, 'home/beside'));
  return box;
}

test('a plan and a listing fit 80 columns on a terminal, and a pipe gets whole paths', async (t) => {
  const box = project(t);
  const { transcript } = claudeSession(box, box.path('home/app'));
  const plan = await onTerminal(box, ['mv', 'app', 'shop', '--dry-run']);
  const listing = await onTerminal(box, ['sessions', '-C', 'app'], { NO_COLOR: '1' });
  assert.match(plan, /^ {2}move ~\/app -> ~\/shop$/m);
  assert.match(listing, / ~\/beside /);
  const lines = `${plan}${listing}`.split('\n').filter((line) => !line.startsWith('Next: '));
  assert.deepEqual(
    lines.filter((line) => line.length > 80),
    [],
  );
  assert.ok((await box.ok(['mv', 'home/app', 'home/shop', '--dry-run'])).includes(transcript));
});

test('a match far into a long line is shown on a terminal, under its row', async (t) => {
  const box = project(t);
  claudeSession(box, box.path('home/app'), {
    prompt: `${'界 and '.repeat(40)}a Needle, ${'more '.repeat(40)}`,
  });
  const lines = (await onTerminal(box, ['sessions', 'needle', '-C', 'app'], { NO_COLOR: '1' })).split('\n');
  assert.match(lines[2], /^ {2}user: ….{10,20}Needle, more .*…$/);
  const tooLong = lines.filter((line) => line.length > 80 && !line.startsWith('Next: '));
  assert.deepEqual([lines.length, tooLong], [5, []]);
});

test('a terminal gets colour, unless NO_COLOR is set', async (t) => {
  const box = project(t);
  assert.ok((await onTerminal(box, ['status', '-C', 'app'])).includes(ESCAPE));
  assert.ok(!(await onTerminal(box, ['status', '-C', 'app'], { NO_COLOR: '1' })).includes(ESCAPE));
});

test('a long carry shows progress on a terminal and clears it, and shows none in a pipe', async (t) => {
  const box = project(t);
  const slowClock = box.write('clock.cjs', 'let now = Date.now(); Date.now = () => (now += 200);');
  const env = { NODE_OPTIONS: `--require ${slowClock}` };
  const shown = await onTerminal(box, ['mv', 'app', 'shop'], env);
  assert.match(shown, /Writing \d+ of \d+/);
  assert.match(shown.split(`\r${ESCAPE}K`).at(-1), /^Move /);
  assert.equal((await box.rootbound(['mv', 'home/shop', 'home/app'], { env })).stderr, '');
});
