import { basename, join } from 'node:path';
import { contains, repath } from '../../../paths/containment.ts';
import type { Root } from '../../../store/root.ts';
import { exists, namesIn } from '../../../system/files.ts';
import { readSession } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { chosenName, isChosenName, otherSpelling, projectsFolder, slugOf, slugPrefix } from './slug.ts';
import { readParent, readTranscript } from './transcript.ts';

export function claudeSessionAt(transcript: string): Session[] {
  const id = basename(transcript, '.jsonl');
  // Older clients kept subagents' transcripts beside their parents'.
  return readSession({ agent: 'claude', id, transcript }, () => ({
    ...readTranscript(transcript),
    ...(id.startsWith('agent-') ? { auxiliary: true, parent: readParent(transcript) } : { auxiliary: false }),
  }));
}

export const sessionsInSlug = (folder: string): Session[] =>
  namesIn(folder).flatMap((name) => (name.endsWith('.jsonl') ? claudeSessionAt(`${folder}/${name}`) : []));

export const claudeSessionsWithId = (root: Root, id: string): Session[] =>
  namesIn(projectsFolder(root))
    .map((slug) => join(projectsFolder(root), slug, `${id}.jsonl`))
    .filter(exists)
    .flatMap(claudeSessionAt);

/** Gives a session's folder as it is spelled on disk, which is how everything else knows it. */
function respelled(sessions: Session[], within: string[]): Session[] {
  const aliases = within.flatMap((to) => otherSpelling(to).map((from) => ({ from, to })));
  if (aliases.length === 0) return sessions;
  return sessions.map((session) => {
    const alias = aliases.find(({ from }) => contains(from, session.cwd ?? ''));
    return alias ? { ...session, cwd: repath(session.cwd ?? '', alias.from, alias.to) } : session;
  });
}

/** A slug only narrows the search. Whose a session is, its transcript says. */
export function claudeSessions(root: Root, within?: string[], except: string[] = []): Session[] {
  const spellings = (paths: string[]): string[] => paths.flatMap((path) => [path, ...otherSpelling(path)]);
  const unwanted = new Set(spellings(except).map(slugOf));
  const [folder, prefixes] = [projectsFolder(root), within && spellings(within).map(slugPrefix)];
  // On a volume that ignores case, a slug keeps the spelling of the path that came first.
  const mayHold = (slug: string): boolean =>
    !prefixes ||
    isChosenName(slug) ||
    slug === chosenName(root) ||
    prefixes.some((prefix) => slug.toLowerCase().startsWith(prefix.toLowerCase()));
  const sessions = namesIn(folder)
    .filter((slug) => !unwanted.has(slug) && mayHold(slug))
    .flatMap((slug) => sessionsInSlug(join(folder, slug)));
  return respelled(sessions, within ?? []);
}

export function transcriptsUnder(folder: string): string[] {
  return namesIn(folder).flatMap((name) => {
    if (name.endsWith('.jsonl')) return [join(folder, name)];
    return name.includes('.') ? [] : transcriptsUnder(join(folder, name));
  });
}
