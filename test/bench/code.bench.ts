// The tree is the node_modules of test/tools: its 20,000 largest text files, with the very largest given a second,
// slightly changed copy until there are 250 MB. Ten times the size is ten copies of that tree. They share their
// blobs and there are only two worktrees, which keeps the run to minutes: ten times the files, but the same index.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { refreshArguments } from '../../lib/code/background.ts';
import { treeAt } from '../../lib/code/tree.ts';
import { createSandbox, type Sandbox } from '../support/sandbox.ts';
import { startDaemon } from '../support/serve.ts';
import { rgPath, toolPackage } from '../support/tools.ts';
import { type Benchmark, elapsed, interleaved, peakMemory, runSync } from './measure.ts';

const [FILES, BYTES, LARGEST] = [20_000, 250e6, 2e6];
const IDENTIFIERS = [
  'createParser',
  'StreamableHTTPServerTransport',
  'stringWidth',
  'globSync',
  'EventEmitter',
  'LRUCache',
  'safeParseAsync',
];

function sourceFiles() {
  const top = toolPackage();
  const files = fs
    .readdirSync(top, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/^\.(git|ignore|rgignore)/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => ({ file, name: relative(top, file), size: fs.statSync(file).size, copy: false }))
    .filter(({ file, size }) => size <= LARGEST && !fs.readFileSync(file).includes(0))
    .sort((a, b) => b.size - a.size)
    .slice(0, FILES);
  let bytes = files.reduce((sum, { size }) => sum + size, 0);
  for (let index = 0; bytes < BYTES && index < FILES / 2; index++) {
    bytes += files[index].size - files[FILES - 1 - index].size;
    files[FILES - 1 - index] = { ...files[index], name: `copy/${files[index].name}`, copy: true };
  }
  return { files, bytes };
}

function buildTree(box: Sandbox, scale: number) {
  const { files, bytes } = sourceFiles();
  const main = box.folder('main');
  for (const { file, name, copy } of files) {
    box.write(join(main, '0', name), Buffer.concat([fs.readFileSync(file), Buffer.from(copy ? '\n' : '')]));
  }
  box.git(main, 'init', '--quiet');
  box.git(main, 'config', 'gc.auto', '0');
  box.git(main, '-c', 'core.compression=0', 'add', '--all');
  const tree = box.git(main, 'write-tree', '--prefix=0/');
  for (let copy = 1; copy < scale; copy++) box.git(main, 'read-tree', '-u', `--prefix=${copy}/`, tree);
  box.git(main, 'commit', '--quiet', '--message', 'First');
  return { main, size: `${files.length * scale} files, ${Math.round((bytes * scale) / 1e6)} MB` };
}

const ms = (value: number) => `${Math.round(value)} ms`;

export const measure: Benchmark = async (scale) => {
  const box = createSandbox();
  try {
    const { main, size } = buildTree(box, scale);
    const indexer = peakMemory(box);
    const refresh = refreshArguments(treeAt(box.root, main));
    const cold = await elapsed(() => runSync(box, process.execPath, refresh, { env: indexer.env }));
    const indexerMegabytes = indexer.megabytes();

    const memory = peakMemory(box);
    const leave = box.write('leave.cjs', "process.on('SIGTERM', () => process.exit())");
    const env = { NODE_OPTIONS: `${memory.env.NODE_OPTIONS} --require ${JSON.stringify(leave)}` };
    const daemon = await startDaemon(box, main, { env });
    const worktrees = Array.from({ length: scale === 1 ? 5 : 2 }, (_, index) =>
      box.worktree(main, `w${index}`),
    );
    const sessions = [];
    const firsts = [];
    for (const [index, cwd] of worktrees.entries()) {
      const { search, client } = await daemon.session();
      const find = async (query: string) => {
        const answer = await search(query, {}, { cwd, session: `session-${index}` });
        assert.match(answer, /^repo_root: .*\n[1-9]\d* definition/);
        assert.doesNotMatch(answer, /read one by one/);
      };
      sessions.push({ find, client });
      box.write(join(cwd, '0/own.ts'), `export function onlyHere${index}() {}\n`);
      firsts.push(await elapsed(() => find(`onlyHere${index}`)));
    }
    const first = Math.max(...firsts);

    for (let round = 0; round < 3; round++) {
      for (const query of IDENTIFIERS) await Promise.all(sessions.map(({ find }) => find(query)));
    }
    const queryOf = (round: number) => IDENTIFIERS[round % IDENTIFIERS.length];
    const flags = [
      '--no-config',
      '--line-number',
      '--word-regexp',
      '--fixed-strings',
      '--hidden',
      '--glob=!.git',
    ];
    const ripgrep = (round: number) =>
      runSync(box, rgPath, [...flags, queryOf(round), '.'], { cwd: worktrees[0] });
    const search = (round: number) => sessions[0].find(queryOf(round));
    const rounds = IDENTIFIERS.length * (scale === 1 ? 5 : 1);
    const warm = await interleaved(rounds, { ripgrep, search });
    const changed = await interleaved(IDENTIFIERS.length, {
      create: (round) => (box.write(join(worktrees[0], `0/new-${round}.ts`), 'export {};\n'), sleep(100)),
      search,
    });

    for (const { client } of sessions) await client.close();
    daemon.child.kill('SIGTERM');
    await daemon.done;
    return [
      {
        what: 'Warm identifier search, over HTTP',
        value: warm.search / warm.ripgrep,
        unit: 'x ripgrep',
        target: 0.5,
        detail: `${ms(warm.search)} to ${ms(warm.ripgrep)}; ${size}`,
      },
      {
        what: 'The same, just after a file was created',
        value: changed.search / warm.ripgrep,
        unit: 'x ripgrep',
        detail: ms(changed.search),
      },
      {
        what: 'First search in a new worktree, the slowest',
        value: first / cold,
        unit: 'x a cold index',
        target: 0.1,
        detail: `${ms(first)} to ${ms(cold)}`,
      },
      {
        what: 'Peak memory of a daemon, with worktree sessions searching at once',
        value: memory.megabytes(),
        unit: 'MB',
        target: 250,
        detail: `${worktrees.length} sessions`,
      },
      { what: 'Peak memory of the process that builds a cold index', value: indexerMegabytes, unit: 'MB' },
    ];
  } finally {
    box.remove();
  }
};
