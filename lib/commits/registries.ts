// A registry may be committed, as in a repository of dotfiles, but only with paths that hold in a clone.
import { isAbsolute } from 'node:path';
import { isRecord, parseLine } from '../formats/json.ts';

interface TranscriptPath {
  /** `uncarried` is a bare absolute string, from before paths were stored as locations. */
  kind: 'rooted' | 'external' | 'uncarried';
  path: string;
}

export interface RegistryContent {
  kind: 'registry';
  /** How many folders above the file its root is. */
  depth: number;
  /** The rootbound command that rids it of uncarried paths. */
  repair: string[];
  paths: TranscriptPath[];
}

/** Every registry with a transcript path has one of these keys. The git hook looks for them too. */
export const REGISTRY_KEYS = ['"transcript"', '"session_file"'];

const members = (value: unknown): Record<string, unknown>[] =>
  typeof value === 'object' && value !== null ? Object.values(value).filter(isRecord) : [];

function classifyStored(stored: unknown): TranscriptPath[] {
  const path = isRecord(stored) ? stored.path : stored;
  if (typeof path !== 'string') return [];
  if (isAbsolute(path)) return [{ kind: isRecord(stored) ? 'external' : 'uncarried', path }];
  return [{ kind: path.split('/').includes('..') ? 'external' : 'rooted', path }];
}

/** Knows rootbound's own registry, and one that lists threads with their session files. */
export function readRegistryContent(text: string): RegistryContent | undefined {
  const stored = REGISTRY_KEYS.some((key) => text.includes(key)) ? parseLine(text) : undefined;
  const own = members(stored?.projects)
    .flatMap(({ sessions }) => members(sessions))
    .filter(({ id, agent }) => typeof id === 'string' && typeof agent === 'string')
    .flatMap(({ transcript }) => classifyStored(transcript));
  // rootbound never writes a bare string, so such a file is damaged, and is rebuilt.
  if (own.length > 0) return { kind: 'registry', depth: 2, repair: ['prune'], paths: own };
  const threads = members(stored?.threads).flatMap((thread) => classifyStored(thread.session_file));
  const repair = ['carry', 'session-locations', '--apply'];
  return threads.length > 0 ? { kind: 'registry', depth: 1, repair, paths: threads } : undefined;
}
