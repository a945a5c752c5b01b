// Codex's trust in projects and in their hooks, which it keeps by path. It is edited as text, so that comments stay.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import * as v from 'valibot';
import { valueAt } from '../../../formats/json-strings.ts';
import { parseToml, renameTomlKeys } from '../../../formats/toml.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { editTextInSteps } from '../../../system/edit-text.ts';
import { namesIn } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { codexHome } from './store.ts';

/** The keys of `hooks.state` are a file's path, followed by the place of one hook in it. */
const SECTIONS = ['projects', 'hooks.state'] as const;

/** With a `table`, that text is appended. Without one, the key is renamed. */
const entryFields = { from: v.string(), to: absolutePath, table: v.optional(v.string()) };

const place = { file: absolutePath, section: v.optional(v.picklist(SECTIONS), 'projects') };

/** Journals of 0.1.0 and 0.2.0 have a write for each entry. */
const schema = v.union([
  v.object({ ...place, entries: v.array(v.object(entryFields)) }),
  v.pipe(
    v.object({ ...place, ...entryFields }),
    v.transform(({ file, section, ...entry }) => ({ file, section, entries: [entry] })),
  ),
]);

type Entries = v.InferOutput<typeof schema>;

type Entry = Entries['entries'][number];

function entriesIn(text: string, section: string): Record<string, unknown> | undefined {
  try {
    return recordField(valueAt(parseToml(text, 'config.toml'), section.split('.')));
  } catch {
    return undefined;
  }
}

/** Leaves out a rename whose entry has gone, or whose new name is taken. */
function renamed(text: string, section: string, renames: Entry[]): string {
  const present = entriesIn(text, section) ?? {};
  const possible = renames.filter(({ from, to, table }) => !table && from in present && !(to in present));
  return renameTomlKeys(text, section.split('.'), new Map(possible.map(({ from, to }) => [from, to])));
}

/** The text with the entries carried, and those that could not be. A section that is inline takes no more tables. */
function carried(original: string, { section, entries }: Entries): { text: string; missed: Entry[] } {
  const before = entriesIn(original, section) ?? {};
  const short = renamed(original, section, entries);
  const long = short + entries.map(({ to, table = '' }) => (to in before ? '' : table)).join('');
  const text = entriesIn(long, section) ? long : short;
  const after = entriesIn(text, section) ?? {};
  return {
    text,
    missed: entries.filter(({ from, to, table }) => !(to in after) || (!table && from in after)),
  };
}

export const trustEntries = defineWrite('codex-trust', schema, {
  summary: ({ file, entries }) =>
    entries.map(
      ({ from, to, table }) => `${table ? 'copy' : 'rename'} the entry ${from} -> ${to} in ${file}`,
    ),
  paths: ({ file }) => [file],
  preview: (data, text) => carried(text, data).text,
  *apply(data, { note }) {
    let result = { text: '', missed: data.entries };
    yield* editTextInSteps(data.file, (text) => (result = carried(text, data)).text);
    for (const { from } of result.missed)
      note(`Not carried: the entry for ${from} in ${data.file}, which has changed since the plan was made.`);
  },
  *undo({ file, section, entries }) {
    const reversed = entries.map((entry) => ({ ...entry, from: entry.to, to: entry.from }));
    yield* editTextInSteps(file, (text) =>
      entries.reduceRight(
        (rest, { table = '' }) => rest.replace(table, ''),
        renamed(text, section, reversed),
      ),
    );
  },
  laterWork({ file, section, entries }) {
    const text = readText(file, LIMITS.dataFile) ?? '';
    const now = entriesIn(text, section) ?? {};
    const hasChanged = ({ to, table }: Entry): boolean =>
      table !== undefined &&
      to in now &&
      !(text.includes(table) && isDeepStrictEqual(now[to], entriesIn(table, section)?.[to]));
    return entries.some(hasChanged) ? file : undefined;
  },
});

function carrySection(
  { shifts, draft }: CarryOrder,
  file: string,
  text: string,
  section: Entries['section'],
): void {
  const entries = entriesIn(text, section);
  if (!entries) return draft.note(`Left alone: ${file}. It is not valid TOML.`);
  const taken = new Set(Object.keys(entries));
  const wanted: Entry[] = [];
  for (const [from, value] of Object.entries(entries)) {
    const [shift, to] = [shiftOf(shifts, from), shifted(shifts, from)];
    if (!shift || shift.removed || taken.has(to)) continue;
    if (shift.trusted) taken.add(to);
    const nested = section
      .split('.')
      .reduceRight((inner: object, key) => ({ [key]: inner }), { [to]: value });
    const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
    const table =
      shift.mode === 'move' ? undefined : `\n${stringify(nested).trim()}\n`.replaceAll('\n', lineEnd);
    if (shift.trusted) wanted.push({ from, to, table });
    else draft.note(`Codex's trust in ${shift.from} stays behind. Name that path with --from to carry it.`);
  }
  if (wanted.length === 0) return;
  const { missed } = carried(text, { file, section, entries: wanted });
  for (const { from, to } of missed)
    draft.note(
      `Left alone: the entry for ${from} in ${file}, which is written inline. Codex will ask about ${to}.`,
    );
  if (missed.length < wanted.length)
    draft.add(trustEntries({ file, section, entries: wanted.filter((entry) => !missed.includes(entry)) }));
}

export function carryTrust(order: CarryOrder): void {
  const folder = codexHome(order.root);
  // A profile has a file of its own, `NAME.config.toml`.
  for (const name of order.shifts.some(({ removed }) => !removed) ? namesIn(folder) : []) {
    const file = join(folder, name);
    const text = /(^|\.)config\.toml$/.test(name) ? readText(file, LIMITS.dataFile) : undefined;
    for (const section of text ? SECTIONS : []) carrySection(order, file, text ?? '', section);
  }
}
