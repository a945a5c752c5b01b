import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createSandbox, eventually } from '../../support/sandbox.ts';
import { serveStdio } from '../../support/serve.ts';

test('bash follows the session root, and keeps its cwd inside it', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { 'src/a': '' });
  const work = box.worktree(main, 'work');
  const { ok, refused } = await serveStdio(t, box, main);
  const run = (command: string, cwd: string, more = {}) => ok('bash', { command, ...more }, { cwd });
  assert.equal(await run('cd src; exit', main), '(no output)');
  assert.equal(await run('pwd', main), `${main}/src`);
  assert.equal(await run('pwd', work), `repo_root: ${work}\n${work}`);
  assert.match(await run('pwd', work, { cwd: 'src' }), /resolved against worktree .*\n.*work\/src$/);
  assert.equal(await run('cd /', main), `(no output)\nThe next command starts in ${main} again.`);
  assert.equal(await run('pwd; cat', main), main);
  assert.equal(
    await refused('bash', { command: 'echo a; echo b >&2; exit 3' }),
    'a\nb\nThe command exited with status 3.',
  );
  assert.match(await refused('bash', { command: 'pwd', cwd: 'missing' }), /is not a folder/);
  const long = await run('seq 200000', main);
  assert.match(long, /^1\n[^]*\[Cut off: \d+ characters left out\][^]*\n200000$/);
  assert.ok(long.length < 31_000);
});

test('after a timeout or a crash, only a selected command is held', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { '.rootbound.json': '{ "once": { "commands": ["sleep"] } }' });
  const first = await serveStdio(t, box, main);
  const selected = { command: 'sleep 600', timeout_ms: 50 };
  assert.match(await first.refused('bash', selected), /timed out after 0.05 s\.\n.*UNKNOWN/);

  const ordinary = { command: 'test -e pid && exit; echo $$ >pid; tail -f pid' };
  const lost = first.call('bash', ordinary).catch(() => 'lost');
  const pid = await eventually(
    () => fs.existsSync(`${main}/pid`) && box.read('app/pid').trim(),
    'the command',
  );
  process.kill(first.transport.pid, 'SIGKILL');
  assert.equal(await lost, 'lost');
  await eventually(
    async () => /^Z?$/.test((await box.run('ps', ['-o', 'state=', '-p', pid])).stdout.trim()),
    'its end',
  );
  assert.equal((await box.json(['slots', '--unknown'])).length, 2);

  const second = await serveStdio(t, box, main);
  await second.ok('bash', ordinary);
  assert.match(await second.refused('bash', selected), /outcome is UNKNOWN[^]*slots settle/);
});
