// What the tables of programs are given, and how they report a change.
import type { Entry } from './disk.ts';
import type { Change, FileChange } from './effects.ts';
import type { Scope } from './scope.ts';
import type { Flow, State } from './state.ts';
import { isKnown, type Stream, UNKNOWN } from './text.ts';

/** A simple command as it was typed, and the shell that runs it. */
export interface Site {
  part: string;
  state: State;
  scope: Scope;
}

export interface Invocation extends Site {
  /** The program's name, without its folder. */
  name: string;
  args: string[];
  /** Runs other words in its place, as a wrapper does. */
  run(words: string[], state?: State, scope?: Scope): Flow;
}

/** It gives a flow only if it knows how it ends, or changes the shell. */
export type Program = (call: Invocation) => Flow | void;

export function record({ part, state, scope }: Site, change: Change): void {
  if (!scope.muted)
    scope.tracer.trace.effects.push({ ...change, part: scope.scriptCall ?? part, cwd: state.cwd });
}

export const resolvePath = ({ state, scope }: Site, typed: string, followLast = true): string | undefined =>
  scope.tracer.disk?.resolve(state.cwd, typed, followLast);

export const kindOf = ({ state, scope }: Site, typed: string, followLast = true): Entry['kind'] | undefined =>
  scope.tracer.disk?.kindOf(state.cwd, typed, followLast);

export const namesIn = ({ state, scope }: Site, typed: string): string[] =>
  scope.tracer.disk?.list(state.cwd, typed).map(({ name }) => name) ?? [];

/** Paths that a pattern did not match are not there, unless an earlier part makes them. */
export const mayExist = (site: Site, typed: string): boolean =>
  site.scope.tracer.disturbed || kindOf(site, typed, false) !== 'missing';

/** The same site, in a folder that an option such as `-C` names. */
export function inFolder<T extends Site>(site: T, typed: string | undefined): T {
  if (typed === undefined || typed === '') return site;
  return { ...site, state: { ...site.state, cwd: resolvePath(site, typed) ?? UNKNOWN } };
}

function change(site: Site, kind: FileChange['kind'], typed: string, entry?: Entry, followLast = true): void {
  const path = resolvePath(site, typed, followLast);
  const { disk } = site.scope.tracer;
  if (path === undefined || !disk) return;
  const wasThere = !isKnown(path) || disk.entryBefore(path).kind !== 'missing';
  if (kind !== 'delete' || wasThere) record(site, { kind, path, anchor: disk.anchorOf(path), typed });
  if (entry && isKnown(path)) disk.plan(path, entry);
}

/** Opens a file for writing, through any symlink. */
function open(site: Site, typed: string, text?: Stream): void {
  if (kindOf(site, typed) !== 'folder') change(site, 'write', typed, { kind: 'file', text });
}

/** Writes a file whose text is not known. */
export const write = (site: Site, typed: string): void => open(site, typed);

/** Writes or appends text, and remembers it: the command may go on to run that file. */
export function writeText(site: Site, typed: string, text: Stream, appends: boolean): void {
  const keepsText = appends && kindOf(site, typed) !== 'missing';
  const before = keepsText ? site.scope.tracer.disk?.readWritten(site.state.cwd, typed) : '';
  open(site, typed, before === undefined ? undefined : () => before + text());
}

/** Puts something new at a path, in place of any symlink. */
export const replace = (site: Site, typed: string, entry: Entry = { kind: 'file' }): void =>
  change(site, entry.kind === 'folder' ? 'fill-folder' : 'write', typed, entry, false);

/** Changes a file, or the files in a folder, if it is there. */
export function modify(site: Site, typed: string): void {
  const kind = kindOf(site, typed);
  if (kind === 'folder') change(site, 'fill-folder', typed);
  else if (kind !== 'missing') change(site, 'write', typed);
}

export const fillFolder = (site: Site, typed: string): void =>
  change(site, 'fill-folder', typed, kindOf(site, typed) === 'missing' ? { kind: 'folder' } : undefined);

export function makeFolder(site: Site, typed: string): void {
  if (kindOf(site, typed) === 'missing') change(site, 'make-folder', typed, { kind: 'folder' });
}

/** A symlink is removed itself, unless a slash follows its name. */
export const remove = (site: Site, typed: string): void =>
  change(site, 'delete', typed, { kind: 'missing' }, false);
