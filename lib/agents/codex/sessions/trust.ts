// Codex's trust in projects and in their hooks, which it keeps by path. It is edited as text, so that comments stay.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import * as v from 'valibot';
import { valueAt } from '../../../formats/json-strings.ts';
import { parseToml, renameTomlKey } from '../../../formats/toml.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { editText } from '../../../system/edit-text.ts';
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
const schema = v.object({
  file: absolutePath,
  section: v.optional(v.picklist(SECTIONS), 'projects'),
  from: v.string(),
  to: absolutePath,
  table: v.optional(v.string()),
});

type Entry = v.InferOutput<typeof schema>;

function entriesIn(text: string, section: string): Record<string, unknown> | undefined {
  try {
    return recordField(valueAt(parseToml(text, 'config.toml'), section.split('.')));
  } catch {
    return undefined;
  }
}

/** Undefined if the entry has gone, or its new name is taken. */
function renamed(text: string, section: string, from: string, to: string): string | undefined {
  const entries = entriesIn(text, section) ?? {};
  if (to in entries) return from in entries ? undefined : text;
  return from in entries ? renameTomlKey(text, [...section.split('.'), from], to) : undefined;
}

/** The text with an entry carried. Undefined if that cannot be done. */
function withEntry(text: string, { section, from, to, table }: Entry): string | undefined {
  if (!table) return renamed(text, section, from, to);
  return [text, text + table].find((each) => to in (entriesIn(each, section) ?? {}));
}

export const trustEntry = defineWrite('codex-trust', schema, {
  summary: ({ file, from, to, table }) =>
    `${table ? 'copy' : 'rename'} the entry ${from} -> ${to} in ${file}`,
  paths: ({ file }) => [file],
  preview: (entry, text) => withEntry(text, entry) ?? text,
  apply(entry, { note }) {
    let result: string | undefined;
    editText(entry.file, (text) => (result = withEntry(text, entry)));
    if (result === undefined)
      note(
        `Not carried: the entry for ${entry.from} in ${entry.file}, which has changed since the plan was made.`,
      );
  },
  undo: ({ file, section, from, to, table }) =>
    editText(file, (text) => (table ? text.replace(table, '') : renamed(text, section, to, from))),
  laterWork({ file, section, to, table }) {
    const text = readText(file, LIMITS.dataFile) ?? '';
    const now = entriesIn(text, section)?.[to];
    return table &&
      now !== undefined &&
      !(text.includes(table) && isDeepStrictEqual(now, entriesIn(table, section)?.[to]))
      ? file
      : undefined;
  },
});

function carrySection(
  { shifts, draft }: CarryOrder,
  file: string,
  text: string,
  section: Entry['section'],
): void {
  const entries = entriesIn(text, section);
  if (!entries) return draft.note(`Left alone: ${file}. It is not valid TOML.`);
  const taken = new Set(Object.keys(entries));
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
    const entry = { file, section, from, to, table };
    if (!shift.trusted)
      draft.note(`Codex's trust in ${shift.from} stays behind. Name that path with --from to carry it.`);
    else if (withEntry(text, entry)) draft.add(trustEntry(entry));
    else
      draft.note(
        `Left alone: the entry for ${from} in ${file}, which is written inline. Codex will ask about ${to}.`,
      );
  }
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
