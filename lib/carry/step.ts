import type { Shift } from '../paths/shift.ts';
import type { Root } from '../store/root.ts';
import type { Write, WriteKind } from '../writes/write.ts';

export interface CarryRequest {
  root: Root;
  /** The folder that the user asked about. For `mv` and `cp`, NEW. */
  cwd: string;
  /** The words after `rootbound` that apply this same request. They name an unfinished carry. */
  command: string[];
  /** The old path, if the user typed it. */
  from?: string | undefined;
  /** For `mv` and `cp`: the folder itself is still to be moved or copied. */
  transfer?: 'move' | 'copy' | undefined;
  /** The names of the agents to cover, if not all. */
  agents?: string[] | undefined;
  /** The user says that agent-comms no longer serves this root. */
  retired?: boolean | undefined;
  /** Started by a hook or by `prune`. Sessions with these ids count as live. */
  automatic?: { busy: string[] } | undefined;
  /** The user will not see the plan first, so nothing is carried on a guess. */
  unseen?: boolean | undefined;
  apply: boolean;
  progress: (text: string) => void;
  warn: (text: string) => void;
}

export interface Plan {
  /** What the carry does, in a line. */
  title: string;
  writes: Write[];
  /** The number of changes, if that is not the number of writes with a summary. */
  changed?: number | undefined;
  counts: Record<string, number>;
  /** What the user should know, such as what is left in place. */
  notes: string[];
  /** The folders whose last carry this is, for `undo`. A step that works on the whole root names the root. */
  subjects: string[];
  /** Set if there is no undo. The plan's notes say why. */
  final?: boolean;
  /** For a step that carries sessions: what moved, and which of them must not be live. */
  shifts?: Shift[];
  sessions?: { agent: string; id: string }[];
}

/** One kind of carry. The engine gives it the barrier, the journal, recovery and undo. */
export interface CarryStep {
  name: string;
  /** Reads, refuses or plans. It writes nothing. */
  plan(request: CarryRequest): Plan | Promise<Plan>;
  /** Every kind of write that its plans hold. */
  kinds: WriteKind[];
  /** Refuses if it is not safe to write just now. Called before a plan is applied, finished or undone. */
  check?(
    request: Pick<CarryRequest, 'root' | 'retired'>,
    plan: Plan,
    action: 'apply' | 'undo',
    startedMs: number,
  ): void;
}
