// Which process a session's hooks ran under. It corrects the agents that can only guess who is running.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LiveSession, Session } from '../agents/contract/sessions.ts';
import { parseLine } from '../formats/json.ts';
import { recordsFolder } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { makePrivateFolder, writeAtomic } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { linuxStatus } from '../system/process-table.ts';
import { unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';

const SEPARATOR = '+@client-';

export function recordClient(root: Root, id: string, pid: number, cwd: string): void {
  if (!isPlainName(id)) return;
  makePrivateFolder(recordsFolder(root));
  const record = { cwd, started: linuxStatus(pid)?.startTicks };
  writeAtomic(join(recordsFolder(root), `${id}${SEPARATOR}${pid}`), JSON.stringify(record));
}

/** Undefined if the process has ended, and another has its pid. */
function readRecord(file: string, pid: number): { cwd: unknown; sinceMs: number } | undefined {
  return unlessMissing(() => {
    const { cwd, started } = parseLine(readFileSync(file, 'utf8')) ?? {};
    return started === linuxStatus(pid)?.startTicks ? { cwd, sinceMs: statSync(file).mtimeMs } : undefined;
  });
}

/** Drops the guesses for sessions whose own process has ended, or has gone on to a new session, as after /clear. */
export function confirmGuesses(root: Root, guesses: LiveSession[], sessions: Session[]): LiveSession[] {
  const names = namesIn(recordsFolder(root)).filter((name) => name.includes(SEPARATOR));
  const running = names.flatMap((name) => {
    const [id, pid] = [name.split(SEPARATOR)[0], Number(name.split(SEPARATOR)[1])];
    const record =
      guesses.some((guess) => guess.pid === pid) && readRecord(join(recordsFolder(root), name), pid);
    return record ? [{ id, pid, ...record }] : [];
  });
  return guesses.filter(({ id, pid, cwd }) => {
    const own = running.find((record) => record.id === id && record.pid === pid);
    if (!own && names.some((name) => name.startsWith(`${id}${SEPARATOR}`))) return false;
    const written = sessions.filter((session) => session.id === id).map(({ modifiedMs }) => modifiedMs);
    const usedMs = Math.max(own?.sinceMs ?? 0, ...written);
    return !running.some((later) => later.pid === pid && later.cwd === cwd && later.sinceMs > usedMs);
  });
}
