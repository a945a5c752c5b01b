// Which of many commits have landed, with a few git processes for them all.
import { gitTextAsync, readingAt } from '../../checkout/git.ts';
import type { Root } from '../../store/root.ts';
import { hasLanded } from '../landed.ts';

/** The commits of main's from which the work that ends in `tip` has branched off, or that it has merged. */
function basesOf(tip: string, unmerged: Map<string, string[]>): string[] {
  const reached = new Set([tip]);
  for (const commit of reached) for (const parent of unmerged.get(commit) ?? []) reached.add(parent);
  return [...reached].filter((commit) => !unmerged.has(commit));
}

/** The files that differ in each pair of commits, which is given as `A B`. */
async function differences(root: Root, project: string, pairs: string[]): Promise<Map<string, Set<string>>> {
  const asked = [...new Set(pairs)];
  const args = [
    'diff-tree',
    '--stdin',
    '--always',
    '-r',
    '-z',
    '--name-only',
    '--no-renames',
    '--format=tformat:/',
  ];
  const input = asked.map((pair) => `${pair}\n`).join('');
  const answers = asked.length > 0 ? await gitTextAsync(readingAt(root, project), args, { input }) : '';
  const lists = answers.split(/(?<=^|\0)\/\0\n?/).slice(1);
  return new Map(asked.map((pair, index) => [pair, new Set(lists[index]?.split('\0').filter(Boolean))]));
}

/** `hasLanded` decides. It is spared the commits that main has, and those that change a file which main has not. */
export async function landedAmong(root: Root, project: string, tips: string[]): Promise<Set<string>> {
  const git = (args: string[], input = ''): Promise<string> =>
    gitTextAsync(readingAt(root, project), args, { input, accept: [1] });
  const head = tips.length > 0 ? await git(['rev-parse', '--quiet', '--verify', 'HEAD']) : '';
  if (head === '') return new Set();
  const listed = await git(['rev-list', '--parents', '--stdin'], [...tips, `^${head}`, ''].join('\n'));
  const unmerged = new Map(
    listed
      .split('\n')
      .map((line): [string, string[]] => [line.split(' ')[0] ?? '', line.split(' ').slice(1)]),
  );
  const open = [...new Set(tips)].filter((tip) => unmerged.has(tip));
  const bases = new Map(open.map((tip) => [tip, basesOf(tip, unmerged)]));
  const pairs = [...bases].flatMap(([tip, some]) =>
    some.flatMap((base) => [`${tip} ${base}`, `${head} ${base}`]),
  );
  const changed = await differences(root, project, pairs);
  const mayHaveLanded = (tip: string): boolean =>
    (bases.get(tip) ?? []).some((base) =>
      [...(changed.get(`${tip} ${base}`) ?? [])].every((file) => changed.get(`${head} ${base}`)?.has(file)),
    );
  const squashed = await Promise.all(
    open.filter(mayHaveLanded).map(async (tip) => ((await hasLanded(root, project, tip)) ? [tip] : [])),
  );
  return new Set([...tips.filter((tip) => !unmerged.has(tip)), ...squashed.flat()]);
}
