import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { pathArguments } from '../../lib/routing/path-arguments.ts';
import { sessionRoot } from '../../lib/routing/session-root.ts';
import { createShellCwds } from '../../lib/routing/shell-cwds.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { createSandbox } from '../support/sandbox.ts';
import { recordedCall, threeCheckouts } from './calls.ts';

const box = createSandbox({ after });
const { main, inner, outer } = threeCheckouts(box);

/** Routes a call made in `cwd`, or one of which nothing was recorded. */
async function route(cwd, args = {}, options = {}, workspace = main) {
  const call = cwd === undefined ? { name: 'plain', arguments: args } : recordedCall(box, cwd, args);
  const { path, rule } = await sessionRoot(box.root, workspace, call, options);
  return [path, rule];
}

test('repo_root or root wins, if it names a checkout of the project', async () => {
  assert.deepEqual(await route(inner, { repo_root: outer, path: join(inner, 'x') }), [outer, 'argument']);
  assert.deepEqual(await route(inner, { root: `${main}/` }), [main, 'argument']);
  assert.deepEqual(await route(inner, { repo_root: '~/../app-2' }), [outer, 'argument']);
  for (const named of [box.repo('other'), join(main, 'src'), '.', '', 7, '/a\0b']) {
    assert.deepEqual(await route(inner, { repo_root: named }), [inner, 'call']);
  }
});

test('absolute paths that all lie in one linked worktree choose it', async () => {
  assert.deepEqual(await route(main, { paths: [join(outer, 'new/file'), join(outer, 'src')] }), [
    outer,
    'paths',
  ]);
  assert.deepEqual(await route(outer, { uri: pathToFileURL(join(inner, 'a b')).href }), [inner, 'paths']);
  assert.deepEqual(await route(inner, { paths: [join(outer, 'x'), join(main, 'x')] }), [inner, 'call']);
  assert.deepEqual(await route(inner, { paths: [join(outer, 'x'), box.path('x')] }), [inner, 'call']);
});

test('paths in two worktrees are refused, naming both', async () => {
  await assert.rejects(route(main, { source: join(inner, 'a'), destination: join(outer, 'a') }), {
    name: 'Refusal',
    message: new RegExp(`${inner} and ${outer}`),
  });
});

test('only a read-only call follows its paths to main', async () => {
  const path = join(main, 'src/a.txt');
  assert.deepEqual(await route(inner, { path }, { readOnly: true }), [main, 'paths']);
  assert.deepEqual(await route(inner, { path }), [inner, 'call']);
  assert.deepEqual(await route(inner, { paths: [path, 'b.txt'] }, { readOnly: true }), [inner, 'call']);
});

test('path arguments are told from contents by their names', () => {
  const paths = {
    filePath: '/1',
    file_name: '2',
    outputDir: '/3',
    files: [{ path: '/4', content: '/no' }],
    to: '../5',
  };
  assert.deepEqual(pathArguments(paths), ['/1', '2', '/3', '/4', '../5']);
  const others = {
    content: '/no',
    edits: [{ oldText: '/no', new_string: '/no' }],
    data: { path: '/no' },
    pattern: '/no',
    source: '/* code */\nmore',
    target: 'es2023',
    url: 'https://example.com/no',
    profile: 'no',
  };
  assert.deepEqual(pathArguments(others), []);
});

test("the call's cwd counts in a subfolder too, and before its session's", async () => {
  recordCwd(box.root, { sessionId: 's1' }, outer);
  assert.deepEqual(await route(join(inner, 'src')), [inner, 'call']);
  const routed = await sessionRoot(box.root, main, { name: 'plain', _meta: { sessionId: 's1' } });
  assert.deepEqual([routed.path, routed.rule], [outer, 'session']);
});

test("the client's roots are asked each time, and only with no record", async () => {
  const answers = [[box.dir, inner], [outer]].map((paths) => paths.map((path) => pathToFileURL(path).href));
  const listRoots = async () => answers.shift();
  assert.deepEqual(await route(box.dir, {}, { listRoots }), [main, 'workspace']);
  assert.deepEqual(await route(undefined, {}, { listRoots }), [inner, 'roots']);
  assert.deepEqual(await route(undefined, {}, { listRoots }), [outer, 'roots']);
});

test('the last shell cwd serves only relative paths, and only after the recorded cwd', async () => {
  const shellCwd = () => join(outer, 'src');
  assert.deepEqual(await route(undefined, { path: 'a.txt' }, { shellCwd }), [outer, 'shell']);
  assert.deepEqual(await route(undefined, { query: 'a.txt' }, { shellCwd }), [main, 'workspace']);
  assert.deepEqual(await route(undefined, { path: join(main, 'a') }, { shellCwd }), [main, 'workspace']);
  assert.deepEqual(await route(inner, { path: 'a.txt' }, { shellCwd }), [inner, 'call']);
});

test('shell cwds are kept for 256 sessions, and for 24 idle hours', (t) => {
  let hours = 1;
  t.mock.method(performance, 'now', () => hours * 3_600_000);
  const cwds = createShellCwds();
  for (let session = 0; session <= 256; session++) cwds.set(`s${session}`, `/${session}`);
  hours += 23;
  assert.deepEqual([cwds.get('s0'), cwds.get('s1')], [undefined, '/1']);
  hours += 2;
  assert.deepEqual([cwds.get('s1'), cwds.get('s2')], ['/1', undefined]);
});

test('a foreign cwd is never used', async () => {
  fs.symlinkSync('loop', box.path('loop'));
  fs.cpSync(outer, box.path('copied-worktree'), { recursive: true });
  const foreign = [
    box.repo('app/trees/inner/vendor/nested'),
    box.repo('another'),
    box.folder('plain'),
    join(main, 'trees/gone'),
    relative('.', inner),
    box.path('loop'),
    box.path('copied-worktree'),
  ];
  for (const cwd of foreign) assert.deepEqual(await route(cwd, {}, {}, outer), [outer, 'workspace'], cwd);
});

test('symlinks, relative pointers and a workspace that is a worktree', async () => {
  const moved = box.worktree(main, 'relative');
  fs.writeFileSync(join(moved, '.git'), 'gitdir: ../app/.git/worktrees/relative\n');
  fs.symlinkSync(moved, box.path('link'));
  assert.deepEqual(await route(box.path('link/src')), [moved, 'call']);
  assert.deepEqual(await route(main, {}, {}, box.path('link/src')), [main, 'call']);
  assert.deepEqual(await route(undefined, {}, {}, box.path('link/src')), [moved, 'workspace']);
});

test('a bare layout routes among its worktrees, and never to the bare folder', async () => {
  box.git(box.dir, 'clone', '--quiet', '--bare', main, 'layout/.bare');
  box.write('layout/.git', 'gitdir: ./.bare\n');
  const [one, two] = ['one', 'two'].map((name) => box.worktree(box.path('layout'), `layout/${name}`));
  assert.deepEqual(await route(two, {}, {}, one), [two, 'call']);
  assert.deepEqual(await route(box.path('layout'), {}, {}, one), [one, 'workspace']);
  assert.deepEqual(await route(two, {}, {}, box.path('layout')), [two, 'call']);
});

test('a submodule belongs to the worktree around it', async () => {
  box.git(outer, 'submodule', 'add', '--quiet', box.repo('library'), 'library');
  assert.deepEqual(await route(join(outer, 'library')), [outer, 'call']);
});

test('any arguments and _meta give a checkout of the project, or a refusal', async () => {
  const path = fc.tuple(
    fc.constantFrom('', '/', '~/', 'file://', `${inner}/`, `${outer}/`),
    fc.string({ unit: 'binary-ascii' }),
  );
  const value = fc.oneof(
    path.map((parts) => parts.join('')),
    fc.jsonValue(),
    fc.constant(`/${'x'.repeat(300)}/y`),
  );
  const keys = fc.constantFrom(
    'path',
    'root',
    'repo_root',
    'uri',
    'sessionId',
    'callId',
    'claudecode/toolUseId',
  );
  const fields = fc.dictionary(keys, value);
  const check = async (args, _meta) => {
    const routed = await sessionRoot(box.root, main, { name: 'plain', arguments: args, _meta }).catch(
      (error) => error,
    );
    assert.ok([main, inner, outer].includes(routed.path) || routed.name === 'Refusal', routed);
  };
  await fc.assert(fc.asyncProperty(fields, fields, check), { seed: 2, numRuns: 500 });
});
