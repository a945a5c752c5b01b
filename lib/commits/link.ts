import type { GitPlace } from '../checkout/git.ts';
import { resolveLocation } from '../paths/location.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';
import { readBytes } from '../system/read.ts';
import { type Committer, linkLine } from './links.ts';
import { addToNotes } from './notes.ts';

/** The commits that were picked or squashed, from what the dispatcher copied of git's own files. */
function readOrigins(file: string): string[] {
  const text = readBytes(file, LIMITS.dataFile)?.toString() ?? '';
  return [...text.matchAll(/^(?:commit )?([\da-f]{40,64})$/gm)]
    .flatMap(([, commit]) => commit ?? [])
    .reverse();
}

/** Links a new commit to the sessions that made it, and to those of the commits that it was made from. */
export function linkCommit(
  place: GitPlace,
  commit: string,
  originsFile: string,
  sessions: Committer[],
): void {
  const times = [new Date().toISOString()];
  const lines = sessions.map((session) => linkLine({ ...session, times }));
  addToNotes(place, [{ commit, lines, origins: readOrigins(originsFile) }]);
}

/** Classifies the sessions' transcripts into the registry. Returns warnings. */
export async function registerLinked(root: Root, cwd: string, sessions: Committer[]): Promise<string[]> {
  const registered =
    sessions.length > 0 ? readRegistry(root).projects.flatMap((project) => project.sessions) : [];
  const unknown = sessions.filter(
    (link) =>
      !registered.some(
        ({ agent, id, transcript }) =>
          agent === link.agent && id === link.session && exists(resolveLocation(transcript)),
      ),
  );
  if (unknown.length === 0) return [];
  const { findAndRegister } = await import('./linked-session.ts');
  return unknown.flatMap((link) => findAndRegister(root, cwd, link) ?? []);
}
