// The `[projects."/path"]` tables of config.toml. They are edited as text, so that comments stay.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import * as v from 'valibot';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import { editText } from '../../../system/edit-text.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { recordField } from '../../fields.ts';
import type { CarryOrder } from '../../sessions.ts';
import { codexHome } from './store.ts';

function projectsIn(text: string): Record<string, unknown> | undefined {
  try {
    return recordField(parse(text.replace(/^\uFEFF/, '')).projects);
  } catch {
    return undefined;
  }
}

/** Renames a key of `projects` however it is written. Undefined if the result would mean anything else. */
function renamed(text: string, from: string, to: string): string | undefined {
  const { [from]: value, ...others } = projectsIn(text) ?? {};
  if (value === undefined || to in others) return undefined;
  const result = text.replace(
    /^(\uFEFF?[ \t]*\[?[ \t]*(?:projects[ \t]*\.[ \t]*)?)("(?:[^"\\\n]|\\.)*"|'[^'\n]*')/gm,
    (whole, start: string, key: string) => {
      if (!(from in (projectsIn(`projects.${key} = 1`) ?? {}))) return whole;
      return start + (key.startsWith("'") && !/['\p{Cc}]/u.test(to) ? `'${to}'` : JSON.stringify(to));
    },
  );
  return isDeepStrictEqual({ ...projectsIn(result) }, { ...others, [to]: value }) ? result : undefined;
}

function appended(text: string, table: string, to: string): string | undefined {
  return !(to in (projectsIn(text) ?? {})) && to in (projectsIn(text + table) ?? {})
    ? text + table
    : undefined;
}

/** With a `table`, that text is appended. Without one, the key is renamed. */
const schema = v.object({
  file: absolutePath,
  from: v.string(),
  to: absolutePath,
  table: v.optional(v.string()),
});

export const trustEntry = defineWrite('codex-trust', schema, {
  summary: ({ file, from, to, table }) =>
    `${table ? 'copy' : 'rename'} the entry ${from} -> ${to} in ${file}`,
  paths: ({ file }) => [file],
  apply: ({ file, from, to, table }) =>
    editText(file, (text) => (table ? appended(text, table, to) : renamed(text, from, to))),
  undo: ({ file, from, to, table }) =>
    editText(file, (text) => (table ? text.replace(table, '') : renamed(text, to, from))),
  laterWork({ file, to, table }) {
    const text = readText(file, LIMITS.dataFile) ?? '';
    const now = projectsIn(text)?.[to];
    return table &&
      now !== undefined &&
      !(text.includes(table) && isDeepStrictEqual(now, projectsIn(table)?.[to]))
      ? file
      : undefined;
  },
});

export function carryTrust({ root, shifts, draft }: CarryOrder): void {
  const file = join(codexHome(root), 'config.toml');
  const text = shifts.some(({ removed }) => !removed) ? (readText(file, LIMITS.dataFile) ?? '') : '';
  const projects = projectsIn(text);
  if (!projects) return draft.note(`Left alone: ${file}. It is not valid TOML.`);
  const taken = new Set(Object.keys(projects));
  for (const [from, value] of Object.entries(projects)) {
    const [shift, to] = [shiftOf(shifts, from), shifted(shifts, from)];
    if (!shift || shift.removed || taken.has(to)) continue;
    if (shift.trusted) taken.add(to);
    const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
    const table =
      shift.mode === 'move'
        ? undefined
        : `\n${stringify({ projects: { [to]: value } }).trim()}\n`.replaceAll('\n', lineEnd);
    if (!shift.trusted)
      draft.note(`Codex's trust in ${from} stays behind. Name that path with --from to carry it.`);
    else if (table ? appended(text, table, to) : renamed(text, from, to))
      draft.add(trustEntry({ file, from, to, table }));
    else
      draft.note(
        `Left alone: the entry for ${from} in ${file}, which is written inline. Codex will ask about ${to}.`,
      );
  }
}
