// What each of git's subcommands does to the checkout that it runs in.
import type { GitAction } from '../effects.ts';
import type { Options } from '../options.ts';
import { byName, isKnown } from '../text.ts';

interface Subcommand {
  valued?: string;
  /** With one of these it only reads. */
  unless?: string;
  actions(options: Options): GitAction[];
}

type Traits = Partial<Omit<GitAction & { type: 'change' }, 'type'>>;

/** By default it changes both the files and the state, which is the index and HEAD. */
const change = (traits: Traits = {}): GitAction[] => [
  { type: 'change', files: true, state: true, resolves: false, paths: [], ...traits },
];

const LAND: GitAction[] = [{ type: 'land' }];
const DRY_RUN = '-n --dry-run';

const moveBranch = (branch: string | undefined): GitAction[] =>
  branch === undefined ? [] : [{ type: 'move-branch', branch }];

/** It changes the checkout when its first operand is one of these. */
const verbs = (names: string, valued = ''): Subcommand => ({
  valued,
  actions: ({ operands: [verb = ''] }) => (names.split(' ').includes(verb) ? change() : []),
});

function checkout(options: Options): GitAction[] {
  const { operands, afterDashes = [] } = options;
  const [name] = operands;
  const reset = options.value('-B -C --force-create');
  const discards = options.has('-f --force --discard-changes');
  // With no start point it changes nothing where that branch is the current one.
  if (reset !== undefined && isKnown(reset) && name === undefined && !discards)
    return [{ type: 'switch', name: reset }, ...moveBranch(reset)];
  if (options.has('-b -B -c -C --create --force-create --orphan -d --detach -t --track -p --patch'))
    return [...change(), ...moveBranch(reset)];
  if (options.has('--ours --theirs') || afterDashes.length > 0 || operands.length > 1)
    return change({ resolves: true, paths: afterDashes });
  if (discards) return change();
  return name === undefined || !isKnown(name) ? [] : [{ type: 'switch', name }];
}

function branch(options: Options): GitAction[] {
  if (!options.has('-m -M --move')) return [];
  return options.operands.length === 1 ? change({ files: false }) : moveBranch(options.operands[0]);
}

function updateRef({ operands: [ref = ''] }: Options): GitAction[] {
  return ref === 'HEAD' ? change({ files: false }) : moveBranch(/^refs\/heads\/(.+)$/.exec(ref)?.[1]);
}

function apply(options: Options): GitAction[] {
  if (options.has('--check --stat --numstat --summary') && !options.has('--apply')) return [];
  return change({ files: !options.has('--cached'), state: options.has('--cached --index -3 --3way') });
}

/** These change no checkout, and write a file only with `--output`. One that is in no table may be an alias. */
export const GIT_READERS = (
  'status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list merge-base cat-file describe ' +
  'shortlog show-ref for-each-ref name-rev check-ignore diff-tree range-diff cherry remote tag version help'
).split(' ');

export const SUBCOMMANDS = byName<Subcommand>({
  'merge pull cherry-pick': { valued: '-m -F -s -X', actions: () => LAND },
  'rebase revert am': {
    unless: '--show-current-patch',
    actions: (options) => (options.has('--abort --continue --skip --quit') ? LAND : change()),
  },
  commit: {
    valued:
      '-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --cleanup --template ' +
      '--reuse-message --reedit-message',
    unless: '--dry-run --short --porcelain',
    actions: (options) => (options.has('--amend') ? change({ files: false }) : [{ type: 'commit' }]),
  },
  'checkout switch': { valued: '-b -B -c -C --create --force-create --orphan', actions: checkout },
  'add stage': {
    unless: DRY_RUN,
    actions: ({ operands }) => change({ files: false, resolves: true, paths: operands }),
  },
  'rm mv': {
    unless: DRY_RUN,
    actions: (options) =>
      change({ files: !options.has('--cached'), resolves: true, paths: options.operands }),
  },
  restore: {
    valued: '-s --source',
    actions: (options) => {
      const state = options.has('-S --staged');
      return change({
        state,
        files: !state || options.has('-W --worktree'),
        resolves: true,
        paths: options.operands,
      });
    },
  },
  reset: {
    actions: (options) =>
      change({
        files: options.has('--hard --merge --keep'),
        resolves: options.has('--merge'),
        paths: options.afterDashes ?? [],
      }),
  },
  clean: {
    valued: '-e --exclude',
    unless: DRY_RUN,
    actions: (options) =>
      options.has('-f --force') ? change({ state: false, paths: options.operands }) : [],
  },
  stash: {
    valued: '-m --message',
    actions: ({ operands: [verb = 'push'], afterDashes }) =>
      afterDashes || /^(push|save|pop|apply|branch)$/.test(verb) ? change() : [],
  },
  // Without this option git itself refuses to move a branch that is checked out.
  fetch: {
    unless: '--dry-run',
    actions: (options) =>
      options.has('-u --update-head-ok')
        ? options.operands.slice(1).flatMap((spec) => moveBranch(/:(?:refs\/heads\/)?(.+)$/.exec(spec)?.[1]))
        : [],
  },
  apply: { valued: '-p -C --directory --exclude --include --whitespace', actions: apply },
  branch: { actions: branch },
  'update-ref': { valued: '-m', actions: updateRef },
  'symbolic-ref': {
    valued: '-m',
    actions: ({ operands: [name, target] }) => (name === 'HEAD' && target ? change({ files: false }) : []),
  },
  'update-index': {
    unless: '--refresh --really-refresh',
    actions: () => change({ files: false, resolves: true }),
  },
  'read-tree': {
    unless: `${DRY_RUN} --index-output`,
    actions: (options) => change({ files: options.has('-u') }),
  },
  'checkout-index': { unless: '--prefix --temp', actions: () => change({ state: false }) },
  mergetool: { unless: '--tool-help', actions: () => change({ resolves: true }) },
  'filter-branch filter-repo': { unless: '--dry-run --analyze', actions: () => change() },
  bisect: verbs('start good bad new old skip reset run'),
  'sparse-checkout': verbs('init set add reapply disable'),
  submodule: verbs('add update deinit'),
  subtree: {
    valued: '-P -m --prefix --message',
    actions: ({ operands: [verb = ''] }) => (/^(add|merge|pull)$/.test(verb) ? change() : []),
  },
  reflog: { valued: '--expire --expire-unreachable', actions: () => [] },
  'push notes gc fsck worktree clone init bundle archive format-patch merge-file merge-tree': {
    actions: () => [],
  },
  history: { ...verbs('reword split'), unless: '--dry-run' },
  config: { valued: '-f --file --type --default --comment --value', actions: () => [] },
});
