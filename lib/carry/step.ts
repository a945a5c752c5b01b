import type { Shift } from '../paths/shift.ts';
import type { Root } from '../store/root.ts';
import type { Receipts } from '../writes/receipts.ts';
import type { Write, WriteKind } from '../writes/write.ts';
import type { Bundle } from './bundle/unpack.ts';
import type { Staging } from './staging-folder.ts';

/** What every carry and every undo is given. */
export interface CarryContext {
  root: Root;
  /** The folder that the user asked about. For `mv` and `cp`, NEW. */
  cwd: string;
  apply: boolean;
  progress: (text: string) => void;
  warn: (text: string) => void;
}

interface CommonRequest extends CarryContext {
  /** The words after `rootbound` that apply this same request. They name an unfinished carry. */
  command: string[];
  /** The names of the agents to cover, if not all. */
  agents?: string[] | undefined;
}

/** `mv` or `cp`: the folder itself is still to be moved or copied. */
export interface TransferRequest extends CommonRequest {
  kind: 'move' | 'copy';
  from: string;
}

/** `carry`. The user sees its plan, so it may guess. */
export interface RepairRequest extends CommonRequest {
  kind: 'repair';
  /** The old path, if the user typed it. */
  from: string | undefined;
  /** The user says that the program which wrote this root no longer serves it. */
  retired: boolean;
}

/** Part of another command, such as `resume`. Nobody sees its plan, so it carries nothing on a guess. */
interface ImplicitRequest extends CommonRequest {
  kind: 'implicit';
}

/** Started by a hook or by `prune`, for removed worktrees alone. */
export interface AutomaticRequest extends CommonRequest {
  kind: 'automatic';
  /** The ids of sessions that count as live. */
  busy: string[];
}

export interface ImportRequest extends CommonRequest {
  kind: 'import';
  /** Undefined if it only finishes an interrupted import. */
  arrival: Arrival | undefined;
}

export interface Arrival {
  bundle: Bundle;
  staging: Staging;
  /** The user insists on a bundle of another repository. */
  force: boolean;
  /** The words after `rootbound` that the user typed. */
  words: string[];
}

export type CarryRequest =
  ImportRequest | TransferRequest | RepairRequest | ImplicitRequest | AutomaticRequest;

export const isTransfer = (request: CarryRequest): request is TransferRequest =>
  request.kind === 'move' || request.kind === 'copy';

/** The old path, if the user typed one. */
export const typedOrigin = (request: CarryRequest): string | undefined =>
  'from' in request ? request.from : undefined;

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
  /** A line for each project, for a plan that is too long to read. */
  overview?: string[];
  /** The name of a folder under `imports/` that its writes need. */
  staging?: string;
  /** Set if there is no undo. The plan's notes say why. */
  final?: boolean;
  /** For a step that carries sessions: what moved, and which of them must not be live. */
  shifts?: Shift[];
  sessions?: { agent: string; id: string }[];
}

/** The moment at which a plan is about to be applied, finished or undone. */
export interface Attempt {
  root: Root;
  action: 'apply' | 'undo';
  /** When the carry began. */
  startedMs: number;
  /** How many of the plan's writes are in place. */
  done: number;
  /** Undefined if the carry has not begun. */
  receipts: Receipts | undefined;
  retired: boolean;
}

/** One kind of carry. The engine gives it the barrier, the journal, recovery and undo. */
export interface CarryStep<Request extends CarryRequest = CarryRequest> {
  name: string;
  /** Reads, refuses or plans. It writes nothing. */
  plan: (request: Request) => Plan | Promise<Plan>;
  /** Every kind of write that its plans hold. */
  kinds: WriteKind[];
  /** Refuses if it is not safe to write just now. */
  check?(plan: Plan, attempt: Attempt): void;
}
