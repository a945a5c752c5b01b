import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { LIMITS } from '../../../lib/system/limits.ts';
import { cli, eventually } from '../../support/sandbox.ts';
import { connect, ended, hasEnded, PROBE, project, startClient, textOf } from './connect.ts';

/** `exit` keeps the shell from replacing itself with the program. */
const THROUGH_A_SHELL = ['/bin/sh', '-c', '"$@"; exit', 'sh'];

test('one child for each checkout starts on first use, also when the proxy has a launcher', async (t) => {
  const { box, main, inner, events } = project(t);
  const proxy = await connect(box, main, { through: THROUGH_A_SHELL });
  const answers = await Promise.all([inner, join(inner, 'src'), inner].map((cwd) => proxy.where(cwd)));
  assert.equal(new Set(answers.map(({ pid }) => pid)).size, 1);
  assert.deepEqual(
    events().filter((event) => event.startsWith('start')),
    [`start ${main}`, `start ${inner}`],
  );
  proxy.child.stdin.end();
  await proxy.done;
});

test('a child that is slow to start or to answer holds up nothing else', async (t) => {
  const { box, main, inner, outer, seen } = project(t);
  const proxy = await connect(box, main);
  const hold = box.write(join(outer, 'hold-start'), '');
  const slow = [proxy.where(outer), proxy.where(main, { until: box.path('go') })];
  await Promise.all([seen(`start ${outer}`), seen(`plain ${main}`)]);
  assert.deepEqual([(await proxy.where(inner)).cwd, (await proxy.where(main)).cwd], [inner, main]);
  fs.renameSync(hold, box.path('go'));
  assert.deepEqual(
    (await Promise.all(slow)).map(({ cwd }) => cwd),
    [outer, main],
  );
});

test('a crash gives a clear error, the call is not sent again, and the next one gets a fresh child', async (t) => {
  const { box, main, inner, events } = project(t);
  const proxy = await connect(box, main);
  for (const checkout of [inner, main]) {
    const { pid, args } = await proxy.where(checkout, { helper: true });
    const result = await proxy.call(checkout, { crash: true }, { name: 'look' });
    assert.equal(result.isError, true);
    assert.match(textOf(result), new RegExp(`${checkout} exited with status 3[^]*out of cheese`));
    const fresh = await proxy.where(checkout);
    assert.notEqual(fresh.pid, pid);
    assert.equal(fresh.heard[0].method, 'initialize');
    assert.equal(events().filter((event) => event === `look ${checkout}`).length, 1);
    await ended(args.helper);
  }
});

test("a dead child's request to the client is withdrawn", async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  const { pid } = await proxy.where(inner);
  const asking = proxy.call(inner, { ask: { method: 'elicitation/create' } });
  const heard = (wanted) => eventually(() => proxy.received.find(({ method }) => method === wanted), wanted);
  const { id } = await heard('elicitation/create');
  process.kill(pid, 'SIGKILL');
  assert.match(textOf(await asking), /was killed by SIGKILL/);
  assert.equal((await heard('notifications/cancelled')).params.requestId, id);
});

test('a server that fails at its start ends the proxy, with its words', async (t) => {
  const { box, main } = project(t);
  const server = ['/bin/sh', '-c', 'echo no API key >&2; exit 4'];
  const proxy = startClient(box, [process.execPath, cli, 'mcp', '--', ...server], { cwd: main });
  assert.match((await proxy.request('initialize', {})).error.message, /status 4[^]*no API key/);
  assert.equal((await proxy.done).status, 1);
});

test("an idle child is stopped, but not a busy one or the workspace's", async (t) => {
  const { box, main, inner, outer, seen } = project(t);
  const proxy = await connect(box, main, { flags: ['--idle', '50ms'] });
  const home = await proxy.where(main);
  const busy = proxy.where(outer, { until: box.path('go') });
  await seen(`plain ${outer}`);
  await ended((await proxy.where(inner)).pid);
  box.write('go', '');
  assert.equal((await busy).cwd, outer);
  assert.deepEqual([(await proxy.where(inner)).cwd, (await proxy.where(main)).pid], [inner, home.pid]);
});

test('at the cap a call waits for a busy child to finish, and then takes its place', async (t) => {
  const { box, main, inner, outer, seen, events } = project(t);
  const proxy = await connect(box, main, { flags: ['--max-children', '1'] });
  const busy = proxy.where(inner, { until: box.path('go') });
  await seen(`plain ${inner}`);
  const waiting = proxy.where(outer);
  await proxy.where(main);
  assert.ok(!events().includes(`start ${outer}`));
  box.write('go', '');
  assert.equal((await waiting).cwd, outer);
  await ended((await busy).pid);
});

test('a removed worktree loses its child, and its calls are refused and not sent to main', async (t) => {
  const { box, main, inner, outer, events } = project(t);
  const proxy = await connect(box, main);
  const { pid } = await proxy.where(inner);
  box.git(main, 'worktree', 'remove', inner);
  const refusal = new RegExp(`${inner}, which has been removed`);
  assert.match(textOf(await proxy.call(join(inner, 'src'))), refusal);
  await ended(pid);
  box.folder(inner);
  assert.match(textOf(await proxy.call(inner)), refusal);
  assert.ok(!events().includes(`plain ${main}`));
  assert.equal((await proxy.where(inner, { repo_root: main })).cwd, main);

  const before = await proxy.where(outer);
  box.git(main, 'worktree', 'remove', outer);
  box.git(main, 'worktree', 'add', '--quiet', '--detach', outer);
  assert.notEqual((await proxy.where(outer)).pid, before.pid);
});

test('a session that the client has parked outside its removed worktree is not sent to main either', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  await proxy.where(inner);
  assert.equal((await proxy.where(box.home)).cwd, main);
  box.git(main, 'worktree', 'remove', inner);
  assert.match(textOf(await proxy.call(box.home)), /has been removed/);
  assert.equal((await proxy.where(box.home, {}, { agentId: 'other' })).cwd, main);
  await proxy.where(main);
  assert.equal((await proxy.where(box.home)).cwd, main);
});

test('the other checkouts are still served when the workspace itself is removed', async (t) => {
  const { box, main, outer } = project(t);
  const proxy = await connect(box, outer, { server: [...PROBE, outer, `${outer}/src`] });
  await proxy.request('tools/list');
  box.git(main, 'worktree', 'remove', outer);
  for (const cwd of [outer, box.home])
    assert.match(textOf(await proxy.call(cwd)), /app-2, which has been removed/);
  const { cwd, argv } = await proxy.where(main);
  assert.deepEqual([cwd, ...argv], [main, main, `${main}/src`]);
});

for (const ending of ['its input closes', 'SIGTERM', 'SIGKILL'] as const) {
  test(`no child, however stubborn or deeply launched, outlives the proxy: ${ending}`, async (t) => {
    const { box, main, inner } = project(t);
    const proxy = await connect(box, main, { server: [...THROUGH_A_SHELL, ...PROBE] });
    const answers = await Promise.all(
      [main, inner].map((cwd) => proxy.where(cwd, { stubborn: true, helper: true })),
    );
    const pids = answers.flatMap(({ pid, args }) => [pid, args.helper]);
    assert.ok(!pids.some(hasEnded));
    if (ending === 'its input closes') proxy.child.stdin.end();
    else proxy.child.kill(ending);
    await proxy.done;
    await Promise.all(pids.map(ended));
  });
}

test('a message over the limit is refused, from either side', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  const flood = LIMITS.mcpMessage + 1;
  assert.match(
    textOf(await proxy.call(inner, { flood })),
    /inner sent a message larger than the limit of 128 MiB/,
  );
  assert.equal((await proxy.where(inner)).cwd, inner);
  proxy.child.stdin.write(Buffer.alloc(flood, 'x'));
  const { status, stderr } = await proxy.done;
  assert.equal(status, 1);
  assert.match(stderr, /The client sent a message larger than the limit of 128 MiB/);
});
