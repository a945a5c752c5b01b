// The versions of each memory file that a machine has sent or received. By them an import tells a change on one
// side, which replaces the file, from changes on both, which are merged.
import { createHash } from 'node:crypto';
import * as v from 'valibot';
import { parseLine } from '../../formats/json.ts';
import { type Root, statePath } from '../../store/root.ts';
import { readMemory } from './edits.ts';

/** By the file's name, oldest first. A version is a digest of the text, and how often the file had that text before. */
export type Versions = Map<string, string[]>;

const schema = v.object({
  version: v.literal(1),
  files: v.array(v.tuple([v.string(), v.array(v.string())])),
});

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 20);

export const versionsFile = (root: Root, folder: string): string =>
  statePath(root, 'memory', `${digestOf(folder)}.json`);

/** Without a record, every difference is merged, and nothing is lost. */
export function readVersions(file: string | undefined): Versions {
  const stored = parseLine((file && readMemory(file)) ?? '');
  return new Map(v.is(schema, stored) ? stored.files : []);
}

export const versionsText = (versions: Versions): string =>
  `${JSON.stringify({ version: 1, files: [...versions] })}\n`;

/** A file's versions, up to the one with this text. */
export function upTo(text: string, known: string[] = []): string[] {
  const digest = digestOf(text);
  if (known.at(-1)?.startsWith(digest)) return known;
  return [...known, `${digest}:${known.filter((version) => version.startsWith(digest)).length}`];
}
