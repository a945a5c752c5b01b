// The worktree that each session and subagent works in. A copy of a project keeps its sessions' ids, so a caller's
// file has one line for each project. The hooks' shell gate reads these lines too, and relies on the order of keys.
import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isRecord, parseJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { type Caller, callerName } from './cwd-records.ts';
import { type Root, statePath } from './root.ts';

export interface BoundWorktree {
  path: string;
  /** git's name for it, which survives `git worktree move`. It is empty once the worktree is known to be gone. */
  name: string;
  /** Where the session began. One that came from main is free again once its work has landed. */
  origin: 'main' | 'worktree';
  /** The worktree's commit when the binding was made. Until it moves on, there is no work to have landed. */
  heldAt?: string | undefined;
  /** The session came from main and changed the worktree. Any other binding is firm. */
  inferred?: boolean | undefined;
  /** The branch that it was last seen on, which tells whether its work has landed once it is gone. */
  branch?: string | undefined;
  /** The session's own call makes or removes it, so it is no news if it is not there. */
  mayBeGone?: boolean | undefined;
  /** The name of the worktree that the session started in, if it has entered this one since. */
  returnsTo?: string | undefined;
  /** The calls that were refused once, and go through when they are made again. */
  refused?: RefusedCall[] | undefined;
}

interface RefusedCall {
  digest: string;
  callId?: string | undefined;
}

export interface Binding {
  project: string;
  /** Undefined once the binding has ended. */
  worktree: BoundWorktree | undefined;
  /** The worktree of an ended binding, if the user ended it or the worktree's folder stayed behind. */
  left?: LeftWorktree | undefined;
  /** For a fork, until its parent is known: only the transcript names that, and it is written after the start. */
  fork?: { agent: string; transcript: string } | undefined;
}

export type LeftWorktree = Pick<BoundWorktree, 'path' | 'origin' | 'inferred'>;

export const bindingsFolder = (root: Root): string => statePath(root, 'bindings');

export function bindingFile(root: Root, caller: Caller): string | undefined {
  const name = callerName(caller);
  return name && join(bindingsFolder(root), name);
}

export const bindingLine = ({ project, worktree, left, fork }: Binding): string =>
  `${JSON.stringify({
    version: 1,
    project,
    worktree: worktree && relative(project, worktree.path),
    name: worktree?.name,
    origin: worktree?.origin,
    heldAt: worktree?.heldAt,
    inferred: worktree?.inferred || undefined,
    branch: worktree?.branch,
    mayBeGone: worktree?.mayBeGone || undefined,
    returnsTo: worktree?.returnsTo,
    refused: worktree?.refused,
    fork,
    left: left && {
      path: relative(project, left.path),
      origin: left.origin,
      inferred: left.inferred || undefined,
    },
  })}\n`;

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const parsePlace = (project: string, path: string, stored: Record<string, unknown>): LeftWorktree => ({
  path: resolve(project, path),
  origin: stored.origin === 'worktree' ? 'worktree' : 'main',
  ...(stored.inferred === true && { inferred: true }),
});

const parseRefused = (list: unknown[]): RefusedCall[] =>
  list.filter(isRecord).map(({ digest, callId }) => ({ digest: String(digest), callId: textOf(callId) }));

function parseLine(line: string, file: string): Binding {
  const stored = parseJsonObject(line, file);
  const { version, project, worktree, name, heldAt, branch, mayBeGone, returnsTo, refused, left, fork } =
    stored;
  refuseNewerVersion(version, 1, file);
  if (typeof project !== 'string') throw new Refusal(`${file} names no project. Delete it.`);
  if (isRecord(fork))
    return {
      project,
      worktree: undefined,
      fork: { agent: String(fork.agent), transcript: String(fork.transcript) },
    };
  if (typeof worktree !== 'string') {
    const isLeft = isRecord(left) && typeof left.path === 'string';
    return {
      project,
      worktree: undefined,
      ...(isLeft && { left: parsePlace(project, String(left.path), left) }),
    };
  }
  return {
    project,
    worktree: {
      ...parsePlace(project, worktree, stored),
      name: String(name),
      heldAt: textOf(heldAt),
      ...(typeof branch === 'string' && { branch }),
      ...(mayBeGone === true && { mayBeGone }),
      ...(typeof returnsTo === 'string' && { returnsTo }),
      ...(Array.isArray(refused) && { refused: parseRefused(refused) }),
    },
  };
}

export const readBindingFile = (file: string): Binding[] =>
  (unlessMissing(() => readFileSync(file, 'utf8')) ?? '')
    .split('\n')
    .flatMap((line) => (line.trim() === '' ? [] : parseLine(line, file)));

/** The one that was made last comes last. */
export function readBindings(root: Root, caller: Caller): Binding[] {
  const file = bindingFile(root, caller);
  return file === undefined ? [] : readBindingFile(file);
}

export const readBinding = (root: Root, caller: Caller, project: string): Binding | undefined =>
  readBindings(root, caller).findLast((binding) => binding.project === project);
