// What tracing a command line finds.

/** One program that is started, with its words expanded as far as they are known. */
export interface Run {
  words: string[];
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
}

/** A new worktree or clone, which belongs to none of the checkouts that are there now. */
export interface NewCheckout {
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

export interface GitChange {
  kind: 'git';
  action: GitAction;
  /** Where git looks for its repository, unless `gitDir` names it. All three are real paths. */
  folder: string;
  gitDir: string | undefined;
  workTree: string | undefined;
  /** The subcommand and its arguments. */
  words: string[];
  /** Whether an earlier part may have left a merge unfinished. */
  afterOpenMerge: boolean;
}

export type Change = FileChange | NewCheckout | GitChange;

/** A change, with the text of the simple command that makes it and the folder in which that runs. */
export type Effect = Change & { part: string; cwd: string };

export interface Trace {
  runs: Run[];
  effects: Effect[];
  /** Whether it has a syntax error. The rest is then a guess. */
  malformed: boolean;
}
