import { join } from 'node:path';
import { namedFolder, type Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';

export const codexHome = ({ env }: Root): string => namedFolder(env.CODEX_HOME || '~/.codex', env);

export const databaseFolder = (root: Root): string =>
  root.env.CODEX_SQLITE_HOME ? namedFolder(root.env.CODEX_SQLITE_HOME, root.env) : codexHome(root);

const ROLLOUT = /^rollout-.*?([\da-f-]{36})?\.jsonl(\.\w+)?$/;

function rolloutsUnder(folder: string, depth: number): { id: string; transcript: string }[] {
  return namesIn(folder).flatMap((name) => {
    const match = ROLLOUT.exec(name);
    if (match) return [{ id: match[1] ?? name, transcript: join(folder, name) }];
    return depth > 0 ? rolloutsUnder(join(folder, name), depth - 1) : [];
  });
}

/** Every rollout in the store, under `sessions/YYYY/MM/DD` or archived, with the thread id in its name. */
export const listRollouts = (root: Root): { id: string; transcript: string }[] =>
  ['sessions', 'archived_sessions'].flatMap((name) => rolloutsUnder(join(codexHome(root), name), 3));
