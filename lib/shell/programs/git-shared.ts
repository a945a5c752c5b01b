// What git's subcommands do to the things that all checkouts share: the stash, branches and settings.
import type { SharedAction, StashVerb } from '../effects.ts';
import type { Options } from '../options.ts';
import { byName } from '../text.ts';

const STASH_VERBS: StashVerb[] = ['push', 'store', 'pop', 'apply', 'branch', 'drop', 'clear'];

function stash({ operands, afterDashes }: Options): SharedAction[] {
  const [typed = 'push', ...rest] = afterDashes?.length === operands.length ? [] : operands;
  const verb = STASH_VERBS.find((one) => one === (typed === 'save' ? 'push' : typed));
  const entry = verb === 'push' ? undefined : rest[verb === 'branch' ? 1 : 0];
  return verb ? [{ type: 'stash', verb, entry }] : [];
}

/** The stash is a reflog, whose entries no commit reaches. */
function reflog(options: Options): SharedAction[] {
  const [verb, ...refs] = options.operands;
  const isAtOnce = options.values('--expire --expire-unreachable').some((time) => /^(now|all)$/.test(time));
  const reachesStash = options.has('--all') || refs.some((ref) => /^(refs\/)?stash$/.test(ref));
  const clears = verb === 'expire' && isAtOnce && reachesStash && !options.has('-n --dry-run');
  return clears ? [{ type: 'stash', verb: 'clear', entry: undefined }] : [];
}

function config(options: Options): SharedAction[] {
  const [verb] = /^(set|unset|get|list|edit|re\w+-section)$/.exec(options.operands[0] ?? '') ?? [];
  const [key, value] = options.operands.slice(verb ? 1 : 0);
  const unsets = verb === 'unset' || options.has('--unset --unset-all');
  const sets = value !== undefined && (verb ?? 'set') === 'set';
  const isElsewhere =
    options.has('--global --system') ||
    !/(^|\/)\.git\/config$/.test(options.value('-f --file') ?? '.git/config');
  const reads = options.has('--get --get-all --get-regexp --get-urlmatch --rename-section');
  if (key === undefined || isElsewhere || reads || !(sets || unsets)) return [];
  const perWorktree = options.has('--worktree');
  return [{ type: 'config', key: key.toLowerCase(), value: unsets ? undefined : value, perWorktree }];
}

const dropBranches = (names: string[]): SharedAction[] =>
  names.map((branch) => ({ type: 'drop-branch', branch }));

function droppedByBranch(options: Options): string[] {
  const { operands } = options;
  if (options.has('-d -D --delete')) return options.has('-r --remotes') ? [] : operands;
  if (!options.has('-f --force -M -C')) return [];
  return options.has('-m -M --move -c -C --copy') ? operands.slice(-1) : operands.slice(0, 1);
}

export const SHARED = byName<(options: Options) => SharedAction[]>({
  stash,
  config,
  reflog,
  branch: (options) => dropBranches(droppedByBranch(options)),
  'checkout switch': (options) => dropBranches(options.values('-B -C --force-create')),
  'update-ref': (options) => {
    const [ref = ''] = options.has('-d') ? options.operands : [];
    if (ref === 'refs/stash') return [{ type: 'stash', verb: 'clear', entry: undefined }];
    return dropBranches(/^refs\/heads\/(.+)$/.exec(ref)?.slice(1) ?? []);
  },
});
