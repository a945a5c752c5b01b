import { basename, join } from 'node:path';
import { namedFolder, type Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';

export const codexHome = ({ env }: Root): string => namedFolder(env.CODEX_HOME || '~/.codex', env);

export const databaseFolder = (root: Root): string =>
  root.env.CODEX_SQLITE_HOME ? namedFolder(root.env.CODEX_SQLITE_HOME, root.env) : codexHome(root);

export const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;

const ROLLOUT = new RegExp(String.raw`^rollout-.*?(?:(${UUID})(?:_(${UUID}))?)?\.jsonl(?:\.\w+)?$`);

/** When its user edits an earlier prompt, a thread goes on in another file, whose name ends with `rolloutId`. */
interface Rollout {
  id: string;
  rolloutId: string;
  transcript: string;
}

export function rolloutAt(transcript: string): Rollout | undefined {
  const [name, id = name, rolloutId = id] = ROLLOUT.exec(basename(transcript)) ?? [];
  return id && rolloutId ? { id, rolloutId, transcript } : undefined;
}

const rolloutsUnder = (folder: string, depth: number): Rollout[] =>
  namesIn(folder).flatMap(
    (name) =>
      rolloutAt(join(folder, name)) ?? (depth > 0 ? rolloutsUnder(join(folder, name), depth - 1) : []),
  );

/** Every rollout in the store, under `sessions/YYYY/MM/DD` or archived, with the thread id in its name. */
export const listRollouts = (root: Root): Rollout[] =>
  ['sessions', 'archived_sessions'].flatMap((name) => rolloutsUnder(join(codexHome(root), name), 3));

/** The rollouts of each thread, oldest first. A later one's id starts with the time at which it was made. */
export function byThread(rollouts: Rollout[]): Rollout[][] {
  const threads = new Map<string, Rollout[]>();
  for (const rollout of rollouts) threads.set(rollout.id, [...(threads.get(rollout.id) ?? []), rollout]);
  const age = ({ id, rolloutId }: Rollout): string => (id === rolloutId ? '' : rolloutId);
  return [...threads.values()].map((thread) => thread.sort((a, b) => age(a).localeCompare(age(b))));
}
