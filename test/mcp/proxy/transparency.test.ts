import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { amend, parseMessages } from '../../../lib/mcp/proxy/messages.ts';
import { recordCwd } from '../../../lib/store/cwd-records.ts';
import { cli, eventually } from '../../support/sandbox.ts';
import { connect, PROBE, project, startClient, textOf } from './connect.ts';

const ODD_RESULT = '"result": { "content": [], "id": 12345678901234567890, "n": 1.0 }, "extra": "\\u00e9"';
const notification = (method, params = {}) => JSON.stringify({ jsonrpc: '2.0', method, params });
const rootsOf = (...paths) => ({ roots: paths.map((path) => ({ uri: pathToFileURL(path).href })) });

test('the workspace gets the very bytes that it would get without the proxy, and so does a plain folder', async (t) => {
  const { box, main, inner } = project(t);
  async function transcript(cwd, direct) {
    const client = await connect(box, cwd, { direct });
    const emit = [
      notification('notifications/progress', { progressToken: 1 }),
      notification('probe/news'),
      'no JSON',
    ];
    for (const method of [
      'tools/list',
      'resources/list',
      'prompts/get',
      'probe/echo',
      'server/discover',
      'ping',
    ]) {
      await client.request(method, {}, method);
    }
    await client.request('resources/read', { uri: 'probe://cwd' });
    await client.call(cwd === main ? main : inner, { raw: ODD_RESULT, emit }, { name: 'pay' });
    return client.received.map(({ line }) => line);
  }
  assert.deepEqual(await transcript(box.dir, false), await transcript(box.dir, true));
  assert.ok(!fs.existsSync(join(box.config, 'rootbound/coordination.sqlite3')));
  assert.deepEqual(await transcript(main, false), await transcript(main, true));
});

test('any other checkout is named in results, errors, resources and prompts', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  const note = `repo_root: ${inner}`;
  assert.equal((await proxy.call(inner)).content.at(-1).text, note);
  const exact = await proxy.request('tools/call', proxy.from(inner, { raw: ODD_RESULT }));
  assert.ok(exact.line.includes('12345678901234567890') && exact.line.includes(note), exact.line);
  const failed = await proxy.request(
    'tools/call',
    proxy.from(inner, { raw: '"error":{"code":1,"message":"no"}' }),
  );
  assert.deepEqual(failed.error, { code: 1, message: `no\n${note}` });

  recordCwd(box.root, { sessionId: 's1' }, inner);
  const ask = async (method) =>
    (await proxy.request(method, { uri: 'probe://cwd', _meta: { sessionId: 's1' } })).result;
  assert.deepEqual(
    (await ask('resources/read')).contents.map(({ text }) => text),
    [`served from ${inner}`, note],
  );
  assert.deepEqual(
    (await ask('prompts/get')).messages.map(({ content }) => content.text),
    [inner, note],
  );
  assert.equal((await ask('resources/list')).resources[0].name, inner);
});

test('a structured result gets the note only where the schema that the client holds has room', async (t) => {
  const { box, main, inner } = project(t);
  const input = { result: { structuredContent: { n: 1 } } };
  const noted = { n: 1, rootbound: `repo_root: ${inner}` };
  const other = await connect(box, main);
  assert.deepEqual((await other.call(inner, input)).structuredContent, noted);
  for (const name of ['strict', 'either']) {
    assert.deepEqual((await other.call(inner, input, { name })).structuredContent, { n: 1 });
  }
  const claude = await connect(box, main, { name: 'claude-code' });
  const [, , strict, either] = (await claude.request('tools/list')).result.tools;
  assert.deepEqual(Object.keys(strict.outputSchema.properties), ['n', 'rootbound']);
  assert.deepEqual(either.outputSchema, { type: 'object' });
  assert.deepEqual((await claude.call(inner, input, { name: 'strict' })).structuredContent, noted);
  assert.deepEqual((await claude.call(main, input, { name: 'strict' })).structuredContent, { n: 1 });
});

test('requests from two children with the same id each get their own answer and progress', async (t) => {
  const { box, main, inner, outer } = project(t);
  const asked = [];
  const sample = async ({ params }) => {
    asked.push(params);
    await eventually(() => asked.length === 2, 'both requests');
    proxy.send({
      method: 'notifications/progress',
      params: { progressToken: params._meta.progressToken, message: params.who },
    });
    return { echo: params.who };
  };
  const proxy = await connect(box, main, { answers: { 'sampling/createMessage': sample } });
  const ask = (who) => ({
    ask: { method: 'sampling/createMessage', params: { who, _meta: { progressToken: 0 } } },
  });
  for (const { cwd, args, heard } of await Promise.all(
    [inner, outer].map((who) => proxy.where(who, ask(who))),
  )) {
    assert.deepEqual(args.answer, { jsonrpc: '2.0', id: 1, result: { echo: cwd } });
    assert.deepEqual(heard.at(-1).params, { progressToken: 0, message: cwd });
  }
});

test("each child's root is its own checkout, wherever the client is", async (t) => {
  const { box, main, inner, outer } = project(t);
  const answers = { 'roots/list': () => rootsOf(outer, box.home) };
  const proxy = await connect(box, main, { capabilities: { roots: {} }, answers });
  for (const checkout of [main, inner]) {
    const { args } = await proxy.where(checkout, { ask: { method: 'roots/list' } });
    assert.deepEqual(
      args.answer.result.roots.map(({ uri }) => ({ uri })),
      rootsOf(checkout, box.home).roots,
    );
  }
  assert.match(
    textOf((await proxy.request('tools/call', { name: 'plain' })).result),
    new RegExp(`repo_root: ${outer}$`),
  );
});

test('a cancellation reaches only the child that has the call, and one that is still waiting is never sent', async (t) => {
  const { box, main, inner, outer, seen, events } = project(t);
  const proxy = await connect(box, main);
  const hold = box.write(join(outer, 'hold-start'), '');
  proxy.send({ id: 'sent', method: 'tools/call', params: proxy.from(inner, { until: 'never' }) });
  proxy.send({ id: 'unsent', method: 'tools/call', params: proxy.from(outer, {}, { name: 'look' }) });
  await Promise.all([seen(`plain ${inner}`), seen(`start ${outer}`)]);
  for (const requestId of ['sent', 'unsent'])
    proxy.send({ method: 'notifications/cancelled', params: { requestId } });
  const cancellations = async (cwd) =>
    (await proxy.where(cwd)).heard.flatMap(({ params }) => params.requestId ?? []);
  assert.deepEqual([await cancellations(inner), await cancellations(main)], [['sent'], []]);
  fs.rmSync(hold);
  assert.deepEqual(await cancellations(outer), []);
  assert.ok(!events().includes(`look ${outer}`));
  assert.ok(!proxy.received.some(({ id }) => typeof id === 'string'));
});

test('a later child is told what the client has set up, and every child hears its notifications', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  await proxy.request('logging/setLevel', { level: 'debug' });
  await proxy.request('resources/subscribe', { uri: pathToFileURL(join(inner, 'a')).href });
  await proxy.call(inner, { crash: true });
  await proxy.call(inner);
  proxy.send({ method: 'probe/news' });
  const methods = async (cwd) => (await proxy.where(cwd)).heard.map(({ method }) => method);
  const start = ['initialize', 'notifications/initialized', 'logging/setLevel'];
  assert.deepEqual(await methods(inner), [...start, 'resources/subscribe', 'probe/news']);
  assert.deepEqual(await methods(main), [...start, 'probe/news']);
});

test('a task, and a call that asked for input, go on in the checkout where they began', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = await connect(box, main);
  const { task } = (await proxy.request('tools/call', { ...proxy.from(inner), task: {} })).result;
  const { result } = await proxy.request('tasks/result', { taskId: task.taskId });
  assert.equal(JSON.parse(result.content[0].text).cwd, inner);

  const call = proxy.from(inner, { needsInput: true }, { name: 'pay' });
  const { requestState } = (await proxy.request('tools/call', call)).result;
  const second = (await proxy.request('tools/call', { ...call, requestState, inputResponses: {} })).result;
  assert.equal(JSON.parse(second.content[0].text).cwd, inner);
});

test('a piped script, with CRLF, a batch, a bad line and no last newline, is answered in full', async (t) => {
  const { box, main, inner } = project(t);
  const proxy = startClient(box, [process.execPath, cli, 'mcp', '--', ...PROBE], { cwd: main });
  const call = (id, cwd) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: proxy.from(cwd) });
  const lines = [
    { id: 0, method: 'initialize', params: {} },
    'bad',
    [call(1, inner), call(2, main)],
    call(3, inner),
  ];
  proxy.child.stdin.end(lines.map((line) => JSON.stringify(line)).join('\r\n\n'));
  assert.equal((await proxy.done).status, 0);
  const cwdOf = (wanted) =>
    JSON.parse(proxy.received.find(({ id }) => id === wanted).result.content[0].text).cwd;
  assert.deepEqual([1, 2, 3].map(cwdOf), [inner, main, inner]);
});

test('amending any message changes that value and no other', () => {
  const check = (result, isLong) => {
    const line = `{"long":${isLong ? '9007199254740993' : 1},"result":{"x":${JSON.stringify(result)},"content":[]}}`;
    const amended = amend(parseMessages(line)[0], ['result', 'content', 0], { text: 'a\nb' });
    assert.equal(amended.line, line.replace(/\[\]\}\}$/, '[{"text":"a\\nb"}]}}'));
  };
  fc.assert(fc.property(fc.jsonValue(), fc.boolean(), check), { seed: 2, numRuns: 300 });
});
