// The worktree that each session and subagent works in. A copy of a project keeps its sessions' ids, so a caller's
// file has one line for each project. The hooks' shell gate reads these lines too, and relies on the order of keys.
import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { type Caller, callerName } from './cwd-records.ts';
import { type Root, statePath } from './root.ts';

export interface BoundWorktree {
  path: string;
  /** git's name for it, which survives `git worktree move`. */
  name: string;
  /** Where the session began. One that came from main is free again once its work has landed. */
  origin: 'main' | 'worktree';
  /** The worktree's commit when the user made the binding. Until it moves on, there is no work to have landed. */
  heldAt?: string | undefined;
}

export interface Binding {
  project: string;
  /** Undefined once the binding has ended. */
  worktree: BoundWorktree | undefined;
}

export const bindingsFolder = (root: Root): string => statePath(root, 'bindings');

export function bindingFile(root: Root, caller: Caller): string | undefined {
  const name = callerName(caller);
  return name && join(bindingsFolder(root), name);
}

export const bindingLine = ({ project, worktree }: Binding): string =>
  `${JSON.stringify({
    version: 1,
    project,
    worktree: worktree && relative(project, worktree.path),
    name: worktree?.name,
    origin: worktree?.origin,
    heldAt: worktree?.heldAt,
  })}\n`;

function parseLine(line: string, file: string): Binding {
  const { version, project, worktree, name, origin, heldAt } = parseJsonObject(line, file);
  refuseNewerVersion(version, 1, file);
  if (typeof project !== 'string') throw new Refusal(`${file} names no project. Delete it.`);
  if (typeof worktree !== 'string') return { project, worktree: undefined };
  return {
    project,
    worktree: {
      path: resolve(project, worktree),
      name: String(name),
      origin: origin === 'worktree' ? origin : 'main',
      heldAt: typeof heldAt === 'string' ? heldAt : undefined,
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
