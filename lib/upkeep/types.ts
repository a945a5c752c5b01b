import type { Project } from '../checkout/project.ts';
import type { Root } from '../store/root.ts';

/** One line of `status`. A `problem` fails `status --check`. */
export interface Finding {
  topic: string;
  level: 'ok' | 'note' | 'problem';
  message: string;
  /** A command that can be pasted as it is. */
  next?: string;
}

export interface StatusRequest {
  root: Root;
  /** The folder that the user asked about, and its project. */
  cwd: string;
  project: Project;
  /** Look at every project in the root. */
  all: boolean;
  /** The clients whose servers are listed, in place of those that the install looks after. */
  agents?: string[] | undefined;
}

export interface PruneRequest {
  root: Root;
  dryRun: boolean;
  /** Replaces the usual age limit of each kind of record. */
  olderThanMs?: number | undefined;
  warn?: (text: string) => void;
}

/** What was dropped, such as 3 of "session record". */
export interface Pruned {
  what: string;
  count: number;
  /** They were carried home, not dropped. */
  carried?: boolean;
}

/** One feature's part in `status` and `prune`. */
export interface Upkeep {
  status?(request: StatusRequest): Finding[] | Promise<Finding[]>;
  prune?(request: PruneRequest): Pruned[] | Promise<Pruned[]>;
}
