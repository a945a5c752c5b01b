// What a session can still do after a carry. Each case is also run where nothing has moved.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, claudeCommand, runClaude } from '../support/claude.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { slugPath, userFiles } from '../support/stores.ts';

const env = { CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING: '1' };

const overwrite = (file_path: string, content: string) => [
  { name: 'Read', input: { file_path } },
  { name: 'Write', input: { file_path, content } },
];

test('rewind and saved tool results work in a copy, in its original, and after two moves', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('my app', { 'src/a.txt': 'first', 'top.txt': 'first' });
  const [copy, shop] = [box.path('copy'), box.path('shop')];
  const cwd = join(app, 'src');
  const { sessionId: id } = await runClaude(box, {
    cwd,
    env,
    args: ['--name', 'A title'],
    steps: [...overwrite(join(cwd, 'a.txt'), 'the second'), bash('seq 1 30000')],
  });
  // The client tracks a file outside the session's folder by its absolute path.
  const steps = [
    ...overwrite(join(cwd, 'a.txt'), 'the very third'),
    ...overwrite(join(app, 'top.txt'), 'the very third'),
  ];
  await runClaude(box, { cwd, env, args: ['--continue'], steps });
  const turns = box
    .read(slugPath(box, cwd, `${id}.jsonl`))
    .split('\n')
    .flatMap((line) => /^\{"type":"file-history-snapshot","messageId":"([^"]+)/.exec(line)?.[1] ?? []);

  async function assertWorks(top: string) {
    const here = { cwd: join(top, 'src'), env };
    const contents = () => ['src/a.txt', 'top.txt'].map((name) => box.read(join(top, name)));
    const rewind = (turn: string) => claudeCommand(box, ['-p', '--resume', id, '--rewind-files', turn], here);
    for (const name of ['src/a.txt', 'top.txt']) box.write(join(top, name), 'changed since then');
    const { stderr } = await rewind(turns[1]);
    assert.deepEqual(contents(), ['the second', 'first'], stderr);
    await rewind(turns[0]);
    assert.deepEqual(contents(), ['first', 'first']);
    const run = await runClaude(box, { ...here, args: ['--continue'] });
    const paths = [...JSON.stringify(run.requests.at(-1)).matchAll(/saved to: (.*?\.txt)/g)].map(
      ([, path]) => path,
    );
    assert.equal(paths.length, 1);
    assert.ok(paths[0].startsWith(slugPath(box, here.cwd)), paths[0]);
    assert.match(box.read(paths[0]), /\n30000\n?$/);
    assert.ok(run.sent('the very third'), 'the last turn is still the last');
  }

  const before = userFiles(box);
  for (const verb of ['mv', 'cp']) {
    await box.ok([verb, app, shop]);
    await box.ok(['undo', '-C', shop]);
    assert.deepEqual(userFiles(box), before);
  }

  await box.ok(['cp', app, copy]);
  assert.equal((await box.json(['sessions', '-C', copy]))[0].title, 'A title');
  const original = fingerprint(app);
  await assertWorks(copy);
  assert.deepEqual(fingerprint(app), original);
  await assertWorks(app);
  await box.ok(['mv', app, 'between']);
  await box.ok(['mv', 'between', shop]);
  await assertWorks(shop);
  assert.ok(!fs.existsSync(app));
});
