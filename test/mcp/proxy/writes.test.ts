import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, PROBE, project, textOf } from './connect.ts';

const SAVE = { name: 'save' };
const PAY = { name: 'pay' };

test('a tool that declares that it writes is kept out of other checkouts', async (t) => {
  const { box, main, inner, outer, events } = project(t);
  const proxy = await connect(box, main);
  const strays = [
    { path: join(main, 'src/a.txt') },
    { path: join(outer, 'src/a.txt') },
    { path: '../../src/a.txt' },
    { repo_root: main, path: 'src/a.txt' },
  ];
  for (const input of strays) {
    assert.match(textOf(await proxy.call(inner, input, SAVE)), new RegExp(`meant ${inner}/src/a.txt$`, 'm'));
  }
  assert.equal((await proxy.call(inner, { repo_root: main }, SAVE)).isError, true);
  assert.ok(!events().some((event) => event.startsWith('save')));

  assert.equal((await proxy.where(inner, { path: 'x', content: join(main, 'x') }, SAVE)).cwd, inner);
  assert.equal((await proxy.where(inner, { repo_root: main, path: '.env' }, SAVE)).cwd, main);
  assert.equal(
    (await proxy.where(main, { path: join(outer, 'x') }, { ...SAVE, sessionId: 's2' })).cwd,
    outer,
  );
  assert.equal((await proxy.where(inner, { path: join(outer, 'x') })).cwd, outer);
  assert.equal((await proxy.where(inner, { path: join(main, 'x') }, { name: 'look' })).cwd, main);
});

test('a tool with no annotations is guarded by its name or by --writes, and any other is warned', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main, { flags: ['--writes', 'plain', '--reads', 'delete_cache'] });
  const [stray, meant] = [{ path: join(main, 'src/a.txt') }, `You probably meant ${inner}/src/a.txt`];
  const outcome = async (name: string, input = stray) => {
    const result = await proxy.call(inner, input, { name });
    return [result.isError ? 'refused' : 'ran', textOf(result).includes(meant)];
  };
  for (const name of ['write_file', 'deleteLines', 'plain'])
    assert.deepEqual(await outcome(name), ['refused', true], name);
  assert.deepEqual(await outcome('process'), ['ran', true]);
  assert.deepEqual(await outcome('process', { path: 'src/a.txt' }), ['ran', false]);
  assert.deepEqual(await outcome('delete_cache'), ['ran', false]);
});

test("a relative path starts from the child's cwd, when the workspace is a subfolder", async (t) => {
  const { box, inner } = project(t);
  const proxy = await connect(box, join(inner, 'src'));
  assert.equal((await proxy.where(inner, { path: '../../inner/x' }, SAVE)).cwd, join(inner, 'src'));
  assert.equal((await proxy.call(inner, { path: '../../../x' }, SAVE)).isError, true);
});

test('in ask mode the user decides, and a client that cannot ask is told so', async (t) => {
  const { box, main, inner, outer } = project(t);
  box.write(join(main, '.rootbound.json'), '{"editGuard":{"mode":"ask"}}');
  const input = { path: join(outer, 'x') };
  const actions = ['decline', 'accept'];
  const answers = { 'elicitation/create': () => ({ action: actions.shift() }) };
  const asking = await connect(box, main, { capabilities: { elicitation: {} }, answers });
  assert.match(textOf(await asking.call(inner, input, SAVE)), /The user did not allow it/);
  assert.equal((await asking.where(inner, input, SAVE)).cwd, outer);
  assert.match(textOf(await (await connect(box, main)).call(inner, input, SAVE)), /this client cannot ask/);
});

test("shared tools go to the workspace's child, and repo_root is kept from a tool that would reject it", async (t) => {
  const { box, main, inner, outer } = project(t);
  const proxy = await connect(box, main, { flags: ['--shared-tools', 'look, save'] });
  const shared = await proxy.call(inner, { paths: [inner, outer] }, { name: 'look' });
  assert.deepEqual(
    [JSON.parse(textOf(shared)).cwd, (await proxy.where(inner, { path: 'x' }, SAVE)).cwd],
    [main, main],
  );
  const strict = await proxy.where(main, { repo_root: outer, n: 1 }, { name: 'strict' });
  assert.deepEqual([strict.cwd, strict.args], [outer, { n: 1 }]);
  assert.deepEqual((await proxy.where(main, { repo_root: outer })).args, { repo_root: outer });
});

test('a repeated call id runs once for selected tools only', async (t) => {
  const { box, main, inner, events } = project(t);
  box.write(join(main, '.rootbound.json'), '{"once":{"tools":["strict"]}}');
  const proxy = await connect(box, main, { flags: ['--once', 'either'] });
  const runs = {};
  for (const name of ['pay', 'strict', 'either', 'save', 'plain', 'look']) {
    await proxy.where(inner, {}, { name, id: 'call_0' });
    const again = await proxy.call(inner, {}, { name, id: 'call_0' });
    runs[name] = events().filter((event) => event === `${name} ${inner}`).length;
    assert.equal(/UNKNOWN/.test(textOf(again)), runs[name] === 1);
  }
  assert.deepEqual(runs, { pay: 1, strict: 1, either: 1, save: 2, plain: 2, look: 2 });
});

test("a tool's own error is acknowledged; after a crash the retry is held until the slot is released", async (t) => {
  const { box, main, inner, outer } = project(t);
  const proxy = await connect(box, main);
  for (const input of [{ result: { isError: true } }, { raw: '"error":{"code":1,"message":"no"}' }]) {
    await proxy.call(inner, input, PAY);
  }
  assert.deepEqual(
    (await box.json(['slots'], { cwd: main })).map(({ state }) => state),
    ['acknowledged', 'acknowledged'],
  );

  const input = { crashIf: box.write('broken', '') };
  assert.match(textOf(await proxy.call(inner, input, PAY)), /exited with status 3[^]*UNKNOWN/);
  fs.rmSync(input.crashIf);
  const held = textOf(await proxy.call(inner, input, PAY));
  assert.match(held, /UNKNOWN[^]*slots settle/);
  assert.equal((await proxy.where(outer, input, PAY)).cwd, outer);
  const released = await box.run('/bin/sh', ['-c', /^ *(.*slots release.*)$/m.exec(held)[1]]);
  assert.equal(released.status, 0, released.stderr);
  assert.equal((await proxy.where(inner, input, PAY)).cwd, inner);
});

test('a call that is cancelled, or whose proxy is killed, stays UNKNOWN', async (t) => {
  const { box, main, inner, outer, seen } = project(t);
  const proxy = await connect(box, main);
  const input = { until: box.path('never') };
  for (const cwd of [inner, outer]) {
    proxy.send({ id: cwd, method: 'tools/call', params: proxy.from(cwd, input, PAY) });
    await seen(`pay ${cwd}`);
  }
  proxy.send({ method: 'notifications/cancelled', params: { requestId: inner } });
  assert.match(textOf(await proxy.call(inner, input, PAY)), /UNKNOWN[^]*slots settle/);
  proxy.child.kill('SIGKILL');
  await proxy.done;
  assert.match(textOf(await (await connect(box, main)).call(outer, input, PAY)), /UNKNOWN[^]*slots settle/);
});

test('a child that cannot start consumes no slot', async (t) => {
  const { box, main, inner } = project(t);
  box.write(join(main, '.env'), '');
  const server = ['/bin/sh', '-c', 'test -f .env && exec "$@"', 'sh', ...PROBE];
  const proxy = await connect(box, main, { server });
  assert.match(textOf(await proxy.call(inner, { path: 'a' }, PAY)), /was not run[^]*exited with status 1/);
  box.write(join(inner, '.env'), '');
  assert.equal((await proxy.where(inner, { path: 'a' }, PAY)).cwd, inner);
});

test('settings that do not parse stop no tool', async (t) => {
  const { box, main } = project(t);
  box.write(join(main, '.rootbound.json'), '{');
  const proxy = await connect(box, main);
  assert.equal((await proxy.where(main)).cwd, main);
});

test('outside a repository a tool that is named still runs once', async (t) => {
  const { box } = project(t);
  const proxy = await connect(box, box.dir, { flags: ['--once', 'pay'] });
  await proxy.where(box.dir, {}, { ...PAY, id: 'call_0' });
  assert.match(textOf(await proxy.call(box.dir, {}, { ...PAY, id: 'call_0' })), /UNKNOWN/);
});
