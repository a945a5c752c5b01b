// A file for each command that has begun and whose end matters. The hooks' gate starts no Node after a command unless
// its client has one. A file that is left over costs only time.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Caller, callerName } from '../store/cwd-records.ts';
import { type Root, statePath } from '../store/root.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { isRunning } from '../system/process.ts';
import { unlessMissing } from '../system/refusal.ts';

export interface Runner {
  caller: Caller;
  client: number | undefined;
  callId?: string | undefined;
}

const folderOf = (root: Root): string => statePath(root, 'running');

const prefixOf = ({ client, caller }: Runner): string => `${client ?? 0}+${callerName(caller) ?? ''}@`;

const nameOf = (call: Runner): string => prefixOf(call) + (call.callId ?? '').replace(/\W/g, '').slice(-64);

function remove(root: Root, isDone: (name: string) => boolean): void {
  for (const name of namesIn(folderOf(root)).filter(isDone))
    rmSync(join(folderOf(root), name), { force: true });
}

export function markRunning(root: Root, call: Runner, note = ''): void {
  makePrivateFolder(folderOf(root));
  writeFileSync(join(folderOf(root), nameOf(call)), note, { mode: 0o600 });
}

export const unmarkRunning = (root: Root, call: Runner): void =>
  rmSync(join(folderOf(root), nameOf(call)), { force: true });

/** Removes the first mark whose id starts with that of `calls` and whose note is wanted, and gives that note. */
export function takeRunning(
  root: Root,
  calls: Runner,
  isWanted: (note: string) => boolean,
): string | undefined {
  for (const name of namesIn(folderOf(root)).filter((one) => one.startsWith(nameOf(calls)))) {
    const note = unlessMissing(() => readFileSync(join(folderOf(root), name), 'utf8'));
    if (!note || !isWanted(note)) continue;
    rmSync(join(folderOf(root), name), { force: true });
    return note;
  }
  return undefined;
}

/** For the end of a turn, since no hook fires after a refused call. */
export const unmarkCaller = (root: Root, runner: Runner): void =>
  remove(root, (name) => name.startsWith(prefixOf(runner)));

/** Drops the files of clients that have ended. */
export function pruneRunningMarks(root: Root): void {
  const hasEnded = (client: number): boolean => client > 0 && !isRunning(client);
  remove(root, (name) => hasEnded(Number.parseInt(name, 10)));
}
