// What tracing a command line finds.
import type { Stream } from './text.ts';

/** One program that is started, with its words expanded as far as they are known. */
export interface Run {
  words: string[];
  /** As `$PWD` has it. */
  cwd: string;
  input: Stream;
  /** Whether another command starts it, as `sudo` and `sh -c` do. */
  nested: boolean;
  /** Whether it may still be running when the command line ends. */
  detached: boolean;
}

/** A file is written, a folder is made or filled, or either is deleted. */
export interface FileChange {
  kind: 'write' | 'make-folder' | 'fill-folder' | 'delete';
  /** A real path, which may end in a part that is not known. */
  path: string;
  /** The nearest folder at or above it that is there now. No symlink lies on the way, as one may to `path`. */
  anchor: string;
  typed: string;
  /** Whether content that is there now may be lost. It is not by an append, a new file, `touch` or `chmod`. */
  discards: boolean;
  /** What a redirect or `tee` puts there. */
  written?: { text: Stream; appends: boolean } | undefined;
}

/** A new worktree or clone, which belongs to none of the checkouts that are there now. */
interface NewCheckout {
  kind: 'new-checkout';
  path: string;
}

export type GitAction =
  /** `resolves` if it is also how a conflict is resolved. `paths` limit it, if there are any. */
  | { type: 'change'; files: boolean; state: boolean; resolves: boolean; paths: string[] }
  /** A merge, pull or cherry-pick, or an order to go on with or give up what was begun. */
  | { type: 'land' }
  | { type: 'commit' }
  /** A checkout of one name, which changes nothing if that is the current branch. */
  | { type: 'switch'; name: string }
  | { type: 'move-branch'; branch: string }
  | { type: 'remove-worktree'; forced: boolean; typed: string; path: string | undefined };

/** `nested` stands for the other checkouts that lie inside this one. */
export type FileKind = 'staged' | 'modified' | 'untracked' | 'ignored' | 'nested';

/** What a git command may do to content that is not committed. */
export interface Uncommitted {
  /** It is lost, moved into the stash, or taken into the index or a commit. */
  fate: 'discarded' | 'stashed' | 'taken';
  kinds: FileKind[];
  /** As typed, so relative to `folder`, and perhaps not known. With none it is the whole checkout. */
  pathspecs: string[];
  /** The patterns of `clean -e`. */
  excluded?: string[];
}

export interface GitCall {
  /** Where git looks for its repository, unless `gitDir` names it. All three are real paths. */
  folder: string;
  gitDir: string | undefined;
  workTree: string | undefined;
  /** Those of `git -c`. */
  settings: string[];
  /** The subcommand and its arguments. */
  words: string[];
  /** For `remove-worktree` it is that worktree's content. */
  uncommitted: Uncommitted | undefined;
}

export interface GitChange extends GitCall {
  kind: 'git';
  action: GitAction;
  /** Whether an earlier part may have left a merge unfinished. */
  afterOpenMerge: boolean;
}

export type Change = FileChange | NewCheckout | GitChange;

/** The text of a simple command, and the folder in which it runs, as `$PWD` has it. */
export interface Origin {
  part: string;
  cwd: string;
  /** Its place among all that the trace lists. */
  order: number;
  /** Whether it runs only under a test that could not be decided. A plain `a && b` is none. */
  conditional: boolean;
}

export type Effect = Change & Origin;

export type StashVerb = 'push' | 'store' | 'pop' | 'apply' | 'branch' | 'drop' | 'clear';

export type SharedAction =
  /** `entry` is as typed, such as `stash@{1}`, `1` or a commit. */
  | { type: 'stash'; verb: StashVerb; entry: string | undefined }
  /** It is deleted, or set to another commit by force. */
  | { type: 'drop-branch'; branch: string }
  | { type: 'move-worktree'; typed: string; path: string | undefined }
  /** A setting of the repository. `key` is in lower case, and there is no `value` if it is unset. */
  | { type: 'config'; key: string; value: string | undefined; perWorktree: boolean };

/** A change to what all checkouts of a repository share. */
export interface SharedChange extends GitCall, Origin {
  action: SharedAction;
}

/** Packages are put into, or taken out of, a `node_modules` or a venv. */
export interface Install extends Origin {
  tool: 'npm' | 'pnpm' | 'yarn' | 'bun' | 'pip' | 'uv' | 'poetry' | 'pdm';
  /** Such as `ci`, `pip install` or `sync --no-root`. */
  verb: string;
  /** The folder that changes, as the command reaches it. */
  typed: string;
  /** Its real path, which need not be there yet. */
  path: string;
}

/** A program whose writes the tracer cannot know, or a part that it could not follow. */
export interface Unseen extends Origin {
  /** The real path of the folder in which it runs, if that is known. */
  folder: string | undefined;
  /** The real paths of those of its words that may be paths. They need not be there. */
  paths: string[];
  /** Whether it is likely to delete or overwrite something, as `rm -r "$DIR"` is. */
  destructive: boolean;
  /** The real path of the venv that it runs from or in. */
  venv: string | undefined;
}

export interface Trace {
  runs: Run[];
  /** Each is known to happen, if the command gets that far. */
  effects: Effect[];
  shared: SharedChange[];
  installs: Install[];
  unseen: Unseen[];
}
