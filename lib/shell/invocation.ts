// What the tables of programs are given, and how they report a change.
import { dirname, resolve } from 'node:path';
import type { Entry } from './disk.ts';
import type { Change, FileChange, Install } from './effects.ts';
import { originOf } from './origin.ts';
import type { Scope } from './scope.ts';
import type { Flow, State } from './state.ts';
import { isKnown, type Stream, UNKNOWN } from './text.ts';
import { mayDestroy } from './unseen.ts';

/** A simple command as it was typed, and the shell that runs it. */
export interface Site {
  part: string;
  state: State;
  scope: Scope;
}

export interface Invocation extends Site {
  /** The program's name, without its folder. */
  name: string;
  /** The program as the command names it. */
  typed: string;
  args: string[];
  /** Runs other words in its place, as a wrapper does. */
  run(words: string[], state?: State, scope?: Scope): Flow;
}

/** It gives a flow only if it knows how it ends, or changes the shell. */
export type Program = (call: Invocation) => Flow | void;

export function record(site: Site, change: Change): void {
  if (!site.scope.muted) site.scope.tracer.trace.effects.push({ ...change, ...originOf(site) });
  else if (change.kind === 'git' && change.uncommitted) mayDestroy(site, [change.workTree ?? change.folder]);
  else if ('discards' in change && change.discards) mayDestroy(site, [change.path]);
}

export function recordInstall(site: Site, tool: Install['tool'], verb: string, typed: string): void {
  const path = resolvePath(site, typed);
  if (path !== undefined && isKnown(path) && !site.scope.muted)
    site.scope.tracer.trace.installs.push({
      tool,
      verb,
      typed: resolve(site.state.cwd, typed),
      path,
      ...originOf(site),
    });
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

interface Manner {
  /** What is at the path afterwards. */
  entry?: Entry | undefined;
  /** Whether a symlink there is replaced, and not followed. */
  replacesLink?: boolean;
  keepsContent?: boolean;
  written?: FileChange['written'];
}

function change(site: Site, kind: FileChange['kind'], typed: string, manner: Manner = {}): void {
  const { entry, replacesLink, keepsContent, written } = manner;
  const path = resolvePath(site, typed, !replacesLink);
  const { disk } = site.scope.tracer;
  if (!disk) return;
  if (path === undefined) {
    if (!keepsContent && !/^(\/dev\/|\/proc\/|$)/.test(typed)) mayDestroy(site);
    return;
  }
  const wasThere = !isKnown(path) || disk.entryBefore(path).kind !== 'missing';
  const discards = wasThere && !keepsContent && !path.startsWith('/dev/');
  if (kind !== 'delete' || wasThere)
    record(site, { kind, path, anchor: disk.anchorOf(path), typed, discards, written });
  if (entry && isKnown(path)) disk.plan(path, entry);
}

/** Opens a file for writing, through any symlink. */
function open(site: Site, typed: string, manner: Manner = {}): void {
  if (kindOf(site, typed) !== 'folder') change(site, 'write', typed, { entry: { kind: 'file' }, ...manner });
}

/** Writes a file whose text is not known. */
export const write = (site: Site, typed: string): void => open(site, typed);

/** Makes a file, or adds to its end. */
export const append = (site: Site, typed: string): void => open(site, typed, { keepsContent: true });

/** Writes or appends text, and remembers it: the command may go on to run that file. */
export function writeText(site: Site, typed: string, text: Stream, appends: boolean): void {
  const keepsText = appends && kindOf(site, typed) !== 'missing';
  const before = keepsText ? site.scope.tracer.disk?.readWritten(site.state.cwd, typed) : '';
  const entry: Entry = { kind: 'file', text: before === undefined ? undefined : () => before + text() };
  open(site, typed, { entry, keepsContent: appends, written: { text, appends } });
}

/** Puts something new at a path, in place of any symlink. */
export const replace = (site: Site, typed: string, entry: Entry = { kind: 'file' }): void =>
  change(site, entry.kind === 'folder' ? 'fill-folder' : 'write', typed, { entry, replacesLink: true });

function changeExisting(site: Site, typed: string, manner?: Manner): void {
  const kind = kindOf(site, typed);
  if (kind !== 'missing') change(site, kind === 'folder' ? 'fill-folder' : 'write', typed, manner);
}

/** Changes a file, or the files in a folder, if it is there. */
export const modify = (site: Site, typed: string): void => changeExisting(site, typed);

export const setAttributes = (site: Site, typed: string): void =>
  changeExisting(site, typed, { keepsContent: true });

export const fillFolder = (site: Site, typed: string): void =>
  change(site, 'fill-folder', typed, {
    entry: kindOf(site, typed) === 'missing' ? { kind: 'folder' } : undefined,
  });

export function makeFolder(site: Site, typed: string): void {
  if (kindOf(site, typed) === 'missing') change(site, 'make-folder', typed, { entry: { kind: 'folder' } });
}

/** A symlink is removed itself, unless a slash follows its name. */
export const remove = (site: Site, typed: string): void =>
  change(site, 'delete', typed, { entry: { kind: 'missing' }, replacesLink: true });

/** The nearest folder, from the current one upward, that holds this name. A checkout that the command makes is taken to. */
export function folderHolding(site: Site, name: string): string | undefined {
  let folder = resolvePath(site, '.');
  if (folder === undefined || !isKnown(folder)) return undefined;
  const added = site.scope.tracer.trace.effects.flatMap((one) =>
    one.kind === 'new-checkout' ? one.path : [],
  );
  for (; !added.includes(folder) && kindOf(site, `${folder}/${name}`) === 'missing'; folder = dirname(folder))
    if (folder === '/') return undefined;
  return folder;
}
