// An id is a prefix, 12 hex digits of time by which the client sorts, and 14 random characters.
import { createHash } from 'node:crypto';
import { familyOf } from '../../shared/transcripts/derived-id.ts';

const digest = (...texts: string[]): string => createHash('sha256').update(texts.join('\0')).digest('hex');

/** The id of a session's copy in another folder. It is the same on every run, so a second carry finds its copy. */
export const copyId = (id: string, cwd: string): string => id.slice(0, 16) + digest(id, cwd).slice(0, 14);

export const forkId = (id: string, seed: string): string =>
  `ses_${digest(id, seed).slice(0, 14)}${familyOf(id)}`;

/** What the id of a message or a part keeps in every copy and fork. */
export const turnKey = (id: string): string => id.replace(/-[\da-f]{10}$/, '');

/** Ids are unique in the whole database, so those of a copy get an ending. That keeps their order. */
export const turnIdIn = (session: string, id: string): string =>
  `${turnKey(id)}-${digest(session).slice(0, 10)}`;
