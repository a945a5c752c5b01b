import { basename, join } from 'node:path';
import type { Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { readSession } from '../../fields.ts';
import type { Session } from '../../sessions.ts';
import { projectsFolder, slugOf, slugPrefix } from './slug.ts';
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

/** A slug only narrows the search. Whose a session is, its transcript says. */
export function claudeSessions(root: Root, within?: string[], except: string[] = []): Session[] {
  const unwanted = new Set(except.map(slugOf));
  const [folder, prefixes] = [projectsFolder(root), within?.map(slugPrefix)];
  return namesIn(folder)
    .filter((slug) => !unwanted.has(slug) && (prefixes?.some((prefix) => slug.startsWith(prefix)) ?? true))
    .flatMap((slug) => sessionsInSlug(join(folder, slug)));
}
