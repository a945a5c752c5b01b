// Builds dist/, which holds everything rootbound needs at run time, so that `init` can copy it.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { $, fs, glob, path } from 'zx';
import { QUICK_COMMANDS } from '../lib/cli/quick-commands.ts';
import { writeGate } from './gate.ts';
import { writeNotices } from './notices.ts';

const SQLITE = 'node_modules/@photostructure/sqlite';
const TREE_SITTER = 'node_modules/@vscode/tree-sitter-wasm';
const GRAMMARS = ['typescript', 'tsx', 'javascript', 'python', 'go', 'rust'];

/** A dozen of the hooks' bundles need all the agents, and would each hold 250 kB of them. */
const SHARED = 'lib/agents/index.ts';

/** The bundles that a command or a prompt waits for. `init` keeps them compiled. */
const COMPILED =
  /^lib\.(admission\.(parsed-command|write|save-call|save-turn)|saves\.compare|ledger\.shell-call)$/;

/** string-width makes a segmenter as it loads, which would add 11 ms to every command. */
const LAZY_SEGMENTER =
  'function LazySegmenter(...args) { let real; this.segment = (text) => (real ??= new Intl.Segmenter(...args)).segment(text); }';

const metafiles: Metafile[] = [];

async function bundle(options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    logLevel: 'warning',
    ...options,
    metafile: true,
  });
  metafiles.push(metafile);
}

const MODULES: BuildOptions = {
  outdir: 'dist/lib',
  format: 'esm',
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  // The ES module of yargs' layout package folds help in the middle of words.
  alias: { cliui: './node_modules/cliui/build/index.cjs' },
  define: { 'Intl.Segmenter': 'LazySegmenter' },
  banner: {
    js: `import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);\n${LAZY_SEGMENTER}`,
  },
};

const bundleLibrary = (): Promise<void> =>
  bundle({
    ...MODULES,
    entryPoints: { cli: 'lib/cli/choose-bundle.ts', index: 'lib/index.ts' },
    splitting: true,
  });

function bundleQuickCommands(): Promise<void> {
  const withoutOthers: Plugin = {
    name: 'without-other-commands',
    setup: (hooks) =>
      hooks.onLoad({ filter: /lib\/cli\/commands\// }, ({ path: file }) =>
        QUICK_COMMANDS.includes(path.basename(file, '.ts')) ? undefined : { contents: 'export {}' },
      ),
  };
  return bundle({
    ...MODULES,
    entryPoints: { 'quick-commands': 'lib/cli/start.ts' },
    plugins: [withoutOthers],
  });
}

/** CommonJS starts fastest. Each `import()` becomes a bundle of its own, which the usual path never parses. */
async function bundleScripts(patterns: string[], folder: string): Promise<void> {
  const scripts = await glob(patterns);
  const entries = new Map(scripts.map((script) => [path.basename(script, '.ts'), script]));
  const splitLazyImports: Plugin = {
    name: 'split-lazy-imports',
    setup: (hooks) =>
      hooks.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path: request, resolveDir }) => {
        const source = path.relative('.', path.resolve(resolveDir, request));
        if (kind !== 'dynamic-import' && (kind === 'entry-point' || source !== SHARED)) return undefined;
        const name = source.slice(0, -'.ts'.length).replaceAll('/', '.');
        entries.set(name, source);
        return { path: `./${name}.cjs`, external: true };
      }),
  };
  for (const [name, source] of entries) {
    await bundle({
      entryPoints: [source],
      outfile: `${folder}/${name}.cjs`,
      format: 'cjs',
      minify: true,
      supported: { 'dynamic-import': false },
      define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
      plugins: [splitLazyImports],
      ...(COMPILED.test(name) && {
        outfile: `${folder}/${name}.js`,
        banner: { js: '(function (module, require, __filename, __dirname) {' },
        footer: { js: '})' },
      }),
    });
    if (COMPILED.test(name)) await fs.copy('hooks/support/load-compiled.cjs', `${folder}/${name}.cjs`);
  }
}

async function copyBinaries(): Promise<void> {
  await bundle({ entryPoints: [`${SQLITE}/dist/index.cjs`], outfile: 'dist/sqlite/lib/index.cjs' });
  for (const platform of await glob('{linux,darwin}-*', {
    cwd: `${SQLITE}/prebuilds`,
    onlyDirectories: true,
  })) {
    await fs.copy(`${SQLITE}/prebuilds/${platform}`, `dist/sqlite/prebuilds/${platform}`);
  }
  await fs.copy(`${TREE_SITTER}/wasm/tree-sitter.js`, 'dist/tree-sitter/tree-sitter.cjs');
  await fs.copy(`${TREE_SITTER}/wasm/tree-sitter.wasm`, 'dist/tree-sitter/tree-sitter.wasm');
  // Uncompressed, the grammars would be half of the copy that `init` keeps.
  for (const file of GRAMMARS.map((grammar) => `tree-sitter-${grammar}.wasm`)) {
    await fs.writeFile(
      `dist/tree-sitter/${file}.gz`,
      gzipSync(await fs.readFile(`${TREE_SITTER}/wasm/${file}`)),
    );
  }
}

/** Two builds of one version can differ, as from two commits of a git URL. The digest tells them apart. */
async function writeBuildRecord(): Promise<void> {
  const hash = createHash('sha256');
  for (const file of (await glob('dist/**')).sort()) hash.update(file).update(await fs.readFile(file));
  const { version } = (await fs.readJson('package.json')) as { version: string };
  await fs.writeJson('dist/build.json', { version, digest: hash.digest('hex').slice(0, 12) });
}

process.chdir(path.join(import.meta.dirname, '..'));
await fs.remove('dist');
await Promise.all([
  bundleLibrary(),
  bundleQuickCommands(),
  bundleScripts(['hooks/*.ts'], 'dist/hooks'),
  bundleScripts(
    ['lib/code/workers/*.ts', 'lib/cli/refresh-index.ts', 'lib/cli/save-point.ts'],
    'dist/workers',
  ),
  copyBinaries(),
  $({ preferLocal: true })`tsc -p tsconfig.types.json`,
]);
writeGate('dist/hooks/gate.sh');
await writeNotices('dist/THIRD-PARTY-NOTICES.txt', metafiles, [TREE_SITTER]);
await writeBuildRecord();
