import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { agents } from '../lib/agents/index.ts';
import { hookCodecs } from '../lib/agents/hook-codecs.ts';
import { repository } from './support/sandbox.ts';

const read = (...names: string[]) => fs.readFileSync(join(repository, ...names), 'utf8');

const layers = [...read('docs/internals/architecture.md').matchAll(/^\| `lib\/(\w+)`/gm)].map(
  ([, name]) => name,
);
const sources = fs
  .readdirSync(join(repository, 'lib'), { recursive: true, encoding: 'utf8' })
  .filter((name) => /\/.*\.ts$/.test(name));
const layerOf = (file: string) => layers.indexOf(file.split('/')[0]);

test('a lib folder imports only from those listed above it', () => {
  const upward = sources.flatMap((file) =>
    [...read('lib', file).matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)]
      .map(([, request]) => join(dirname(file), request))
      .filter((target) => layerOf(target) === -1 || layerOf(target) > layerOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  assert.deepEqual(upward, []);
});

const scripts = ['lib', 'hooks', 'scripts'].flatMap((folder) =>
  fs
    .readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(folder, name)),
);

/** Each import of a file that `from` matches, as "FILE imports TARGET". */
const importsBy = (from: RegExp, text = read) =>
  scripts
    .filter((file) => from.test(file))
    .flatMap((file) =>
      [...text(file).matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)].map(
        ([, request]) => `${file} imports ${join(dirname(file), request)}`,
      ),
    );

test('nothing outside lib/agents imports from inside an agent', () => {
  const inside = importsBy(/^(?!lib\/agents\/)/).filter((line) =>
    / lib\/agents\/(?!contract\/|shared\/)[^/]+\//.test(line),
  );
  assert.deepEqual(inside, []);
});

test('an entrance routes, guards and takes slots only through lib/admission', () => {
  const withoutTypes = (file: string) => read(file).replace(/^(import|export) type [^;]*;/gm, '');
  const deciding =
    / lib\/(routing\/(session-root|served-checkouts)|guard\/(judge|place)|ledger\/(tool-call|shell-\w+|table))\.ts/;
  const direct = importsBy(/^(hooks\/|lib\/mcp\/|lib\/index)/, withoutTypes).filter((line) =>
    deciding.test(line),
  );
  assert.deepEqual(direct, []);
});

test('an agent with hooks is in the list of codecs too', () => {
  assert.deepEqual(
    agents.flatMap(({ hooks }) => hooks?.codec ?? []),
    hookCodecs,
  );
});

test('execa never adds the ambient environment to that of a child', () => {
  const ambient = sources.filter(
    (file) =>
      !file.startsWith('cli/') &&
      /\bexeca\(/.test(read('lib', file)) &&
      !read('lib', file).includes('extendEnv: false'),
  );
  assert.deepEqual(ambient, []);
});

/** A plugin's source is text here, and runs in its client. */
const withoutPluginSource = (code: string) => code.replace(/const \w+Source = .*`[^]*?^`;$/gm, '');

test('only the command line prints, exits or reads the environment', () => {
  const code = (file: string) => withoutPluginSource(read('lib', file)).replace(/\/\*[^]*?\*\/|\/\/.*/gm, '');
  assert.deepEqual(
    sources.filter(
      (file) =>
        !file.startsWith('cli/') && /\bconsole\.|\bprocess\.(env|exit|stdout|stderr)/.test(code(file)),
    ),
    [],
  );
});

test("the hooks that run on every prompt and every call stay small, and load none of Node's slow modules", () => {
  for (const name of ['pre-tool-use', 'pre-shell', 'post-shell', 'user-prompt-submit']) {
    const bundle = read('dist/hooks', `${name}.cjs`);
    assert.ok(bundle.length < 24_000, `${name} has ${bundle.length} bytes`);
    assert.doesNotMatch(bundle, /require\("node:(crypto|child_process|util|module)"\)/);
  }
});

test('whatever is exported is used by another file', () => {
  const tests = fs
    .readdirSync(join(repository, 'test'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== 'tools')
    .flatMap(({ name: folder }) =>
      fs
        .readdirSync(join(repository, 'test', folder), { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('.ts'))
        .map((name) => join('test', folder, name)),
    );
  const words = [...scripts, ...tests].map((file) => [file, new Set(read(file).match(/\w+/g))] as const);
  const unused = scripts.flatMap((file) =>
    [...withoutPluginSource(read(file)).matchAll(/^export (?:async )?\w+\*? (\w+)/gm)]
      .filter(([, name]) => !words.some(([other, used]) => other !== file && used.has(name)))
      .map(([, name]) => `${file}: ${name}`),
  );
  assert.deepEqual(unused, []);
});
