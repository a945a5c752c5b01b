// A server that works without rootbound, and of which a second copy cannot run, still works behind the proxy.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli, eventually } from '../../support/sandbox.ts';
import { connect, PROBE, project, startClient, textOf } from './connect.ts';

const single = (...args: string[]) => [
  process.execPath,
  join(import.meta.dirname, 'single-server.mjs'),
  ...args,
];

async function setUp(t) {
  const made = project(t);
  const probe = net.createServer();
  await new Promise<void>((resolve) => probe.listen(0, '127.0.0.1', resolve));
  made.box.env.SINGLE_PORT = String((probe.address() as net.AddressInfo).port);
  await new Promise((resolve) => probe.close(resolve));
  return made;
}

const look = async (proxy, cwd: string) => textOf(await proxy.call(cwd, {}, { name: 'look' }));

for (const [way, cause] of [
  ['at its start', /status 1 \(Error: listen EADDRINUSE/],
  ['once connected', /EADDRINUSE/],
  ['at a call', /EADDRINUSE/],
  ['in an answer', /EADDRINUSE/],
  ['lock', /Browser is already in use/],
  ['waits', /has not started within 20 seconds/],
] as const) {
  test(`the workspace's server answers for a worktree, and says so: ${way}`, async (t) => {
    const { box, main, inner } = await setUp(t);
    const proxy = await connect(box, main, { server: single(way) });
    assert.equal(await look(proxy, main), `ran in ${main}`);
    for (const text of [await look(proxy, inner), await look(proxy, inner)]) {
      assert.match(
        text,
        new RegExp(
          `^ran in ${main}\nrootbound: this answer is from the server in ${main},.*\nrepo_root: ${main}$`,
        ),
      );
      assert.match(text, cause);
    }
  });
}

for (const way of ['lock', 'at a call']) {
  test(`what a worktree's copy took first does not fail the workspace: ${way}`, async (t) => {
    const { box, main, inner } = await setUp(t);
    const proxy = await connect(box, main, { server: single(way) });
    assert.equal(await look(proxy, inner), `ran in ${inner}\nrepo_root: ${inner}`);
    assert.equal(await look(proxy, main), `ran in ${main}`);
    assert.match(await look(proxy, inner), new RegExp(`^ran in ${main}\n`));
  });
}

for (const way of ['at its start', 'lock']) {
  test(`only a write that would land in the workspace is refused, and leaves nothing UNKNOWN: ${way}`, async (t) => {
    const { box, main, inner } = await setUp(t);
    const proxy = await connect(box, main, { server: single(way) });
    const call = (name: string, input = {}) => proxy.call(inner, input, { name });
    await look(proxy, main);
    const before = box.git(main, 'status', '--porcelain');
    const refused = [
      await call('save', { path: 'new' }),
      await call('screenshot', { filename: 'shot.png' }),
      await call('put', { path: 'new', content: 'x' }),
      await call('generate'),
      await call('git_commit'),
      await call('write_notes'),
    ];
    for (const result of refused)
      assert.match(`${result.isError} ${textOf(result)}`, /^true .* was not run: /);
    const [, advised] = /Give the whole path, (.*), or/.exec(textOf(refused[0]));
    for (const result of [
      await call('save', { path: advised }),
      await call('click', { url: 'example.com/page' }),
      await call('write_query'),
      await call('screenshot'),
      await call('look', { filename: 'src/a.txt' }),
    ])
      assert.ok(!result.isError, textOf(result));
    assert.equal(box.read(join(inner, 'new')), 'saved');
    assert.equal(box.git(main, 'status', '--porcelain'), before);
    assert.deepEqual(await box.json(['slots', '--unknown'], { cwd: inner }), []);
  });
}

test('of a server that is given the checkout, every writer without a path is refused', async (t) => {
  const { box, main, inner } = await setUp(t);
  const proxy = await connect(box, main, { server: single('at its start', '.') });
  assert.match(
    textOf(await proxy.call(inner, {}, { name: 'click' })),
    /click was not run.* --shared-tools click/,
  );
});

test("a stateless client's resource and call are answered too", async (t) => {
  const { box, main, inner } = await setUp(t);
  const proxy = startClient(box, [process.execPath, cli, 'mcp', '--', ...single('at its start')], {
    cwd: main,
  });
  const stated = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const request = async (method: string, params) =>
    (await proxy.request(method, { ...params, _meta: { ...params._meta, ...stated } })).result;
  const written = await request(
    'tools/call',
    proxy.from(inner, { path: join(inner, 'new') }, { name: 'save' }),
  );
  assert.match(textOf(written), new RegExp(`^ran in ${main}\nrootbound: this answer`));
  const { contents } = await request('resources/read', {
    uri: 'single://cwd',
    arguments: { repo_root: inner },
  });
  assert.deepEqual([contents[0].text, contents[1].text.split('\n').at(-1)], [main, `repo_root: ${main}`]);
});

test('a worktree gets its own server once that can start', async (t) => {
  const { box, main, inner } = project(t);
  box.write(join(main, 'built'), '');
  const proxy = await connect(box, main, {
    server: ['/bin/sh', '-c', 'test -e "$PWD/built" && exec "$@"', 'sh', ...PROBE],
  });
  assert.equal((await proxy.where(inner)).cwd, main);
  fs.copyFileSync(join(main, 'built'), join(inner, 'built'));
  await eventually(async () => (await proxy.where(inner)).cwd === inner, "the worktree's own server");
});
