// What git's subcommands may do to content that is not committed. One that is not listed leaves it alone.
import type { FileKind, Uncommitted } from '../effects.ts';
import type { Options } from '../options.ts';
import { byName, UNKNOWN } from '../text.ts';

/** `isPath` tells whether a word may name files, as opposed to a branch. */
type Rule = (options: Options, isPath: (word: string) => boolean) => Uncommitted | undefined;

const TRACKED: FileKind[] = ['staged', 'modified'];
const FORCE = '-f --force';

const withFate =
  (fate: Uncommitted['fate']) =>
  (kinds: FileKind[], pathspecs: string[] = []): Uncommitted => ({ fate, kinds, pathspecs });
const [discarded, stashed, taken] = [withFate('discarded'), withFate('stashed'), withFate('taken')];

const when = (condition: boolean, ...kinds: FileKind[]): FileKind[] => (condition ? kinds : []);

const pathspecsOf = (options: Options, given = options.operands): string[] =>
  options.has('--pathspec-from-file') ? [UNKNOWN] : given;

const discardsWith =
  (names: string, kinds = TRACKED): Rule =>
  (options) =>
    options.has(names) ? discarded(kinds) : undefined;

const checkout: Rule = (options, isPath) => {
  const [first = '', ...rest] = options.operands;
  const named = options.has('-b -B --orphan') ? [] : isPath(first) ? options.operands : rest;
  const pathspecs = pathspecsOf(options, options.afterDashes ?? named);
  if (pathspecs.length === 0)
    return options.has(`${FORCE} -p --patch -m --merge`) ? discarded(TRACKED) : undefined;
  // With no commit named, the files come from the index.
  return discarded(pathspecs.length < options.operands.length ? TRACKED : ['modified'], pathspecs);
};

const clean: Rule = (options) => {
  const { operands } = options;
  const kinds = [
    ...when(!options.has('-X'), 'untracked'),
    ...when(options.has('-x -X'), 'ignored'),
    ...when(options.count(FORCE) > 1 && (options.has('-d') || operands.length > 0), 'nested'),
  ];
  return {
    ...discarded(kinds, operands.length > 0 ? operands : ['.']),
    excluded: options.values('-e --exclude'),
  };
};

const stash: Rule = (options) => {
  const { operands, afterDashes } = options;
  const [verb = 'push', ...rest] = afterDashes?.length === operands.length ? ['push', ...operands] : operands;
  if (verb !== 'push' && verb !== 'save') return undefined;
  const all = options.has('-a --all');
  const kinds: FileKind[] = [
    'staged',
    ...when(!options.has('-S --staged'), 'modified'),
    ...when(all || options.has('-u --include-untracked'), 'untracked'),
    ...when(all, 'ignored'),
  ];
  return stashed(kinds, verb === 'push' ? pathspecsOf(options, rest) : []);
};

export const UNCOMMITTED = byName<Rule>({
  checkout,
  clean,
  stash,
  switch: discardsWith(`${FORCE} --discard-changes -m --merge`),
  restore: (options) => {
    const staged = options.has('-S --staged');
    const kinds = [...when(staged, 'staged'), ...when(!staged || options.has('-W --worktree'), 'modified')];
    return discarded(kinds, pathspecsOf(options));
  },
  reset: (options, isPath) => {
    if (options.has('--soft --keep')) return undefined;
    if (options.has('--hard')) return discarded(TRACKED);
    return discarded(['staged'], options.afterDashes ?? options.operands.filter(isPath));
  },
  rm: (options) =>
    options.has(FORCE)
      ? discarded(options.has('--cached') ? ['staged'] : TRACKED, pathspecsOf(options))
      : undefined,
  mv: (options) =>
    options.has(FORCE)
      ? discarded([...TRACKED, 'untracked', 'ignored'], options.operands.slice(-1))
      : undefined,
  'add stage': (options) => {
    if (
      options.has('-N --intent-to-add') ||
      (!options.has('-A --all -u --update -p') && pathspecsOf(options).length === 0)
    )
      return undefined;
    const others = [
      ...when(!options.has('-u --update -p'), 'untracked'),
      ...when(options.has(FORCE), 'ignored'),
    ];
    return taken(['modified', ...others], pathspecsOf(options));
  },
  commit: (options) => {
    const pathspecs = pathspecsOf(options);
    if (options.has('-o --only') && pathspecs.length === 0) return undefined;
    return taken(options.has('-a --all') || pathspecs.length > 0 ? TRACKED : ['staged'], pathspecs);
  },
  // These go back as `reset --merge` does, which keeps what is not staged.
  'merge cherry-pick revert': discardsWith('--abort --skip', ['staged']),
  'rebase am': discardsWith('--abort --skip'),
  apply: discardsWith('-R --reverse'),
  'read-tree': discardsWith('-u --reset'),
  'checkout-index submodule': discardsWith(FORCE),
  'filter-branch filter-repo': () => discarded(TRACKED),
  'sparse-checkout': () => discarded(['ignored']),
  worktree: (options) =>
    options.operands[0] === 'remove'
      ? discarded(['ignored', ...when(options.has(FORCE), ...TRACKED, 'untracked', 'nested')])
      : undefined,
});
