// Turns a session's rows into those of its copy, its fork, or itself on another machine.
import * as v from 'valibot';
import { parseLine } from '../../../formats/json.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import { shiftSchema } from '../../../writes/write.ts';
import { blocksOf } from '../../shared/transcripts/fields.ts';
import { turnIdIn, turnKey } from './ids.ts';
import { placeSchema } from './place.ts';
import { isTurn, type Row, type Values } from './rows.ts';

export const targetSchema = v.object({
  id: v.string(),
  place: placeSchema,
  /** The new ids of its parent and its subagents, by their old ones. */
  relatives: v.record(v.string(), v.string()),
  shifts: v.array(shiftSchema),
  /** Whether what the session was allowed to do without asking may follow. */
  trusted: v.boolean(),
  updatedMs: v.number(),
});

export type Target = v.InferOutput<typeof targetSchema>;

const ANY_ID = /\b(?:ses|msg|prt)_[\w-]+/g;

/** The files that `/undo` would restore, if these are the data of a part that lists them. */
export function patchedFiles(data: string): { part: object; files: string[] } | undefined {
  const part = data.includes('"patch"') ? parseLine(data) : undefined;
  return part?.type === 'patch' && Array.isArray(part.files)
    ? { part, files: part.files.map(String) }
    : undefined;
}

/** The session's own permission rules, for its new folder. */
export function rulesFor(
  written: unknown,
  { shifts, trusted }: Pick<Target, 'shifts' | 'trusted'>,
): string | null {
  if (typeof written !== 'string') return null;
  const rules = blocksOf(parseLine(`{"rules":${written}}`)?.rules);
  return JSON.stringify(
    shiftedJson(
      shifts,
      rules.filter(({ action }) => trusted || action === 'deny' || action === 'ask'),
    ),
  );
}

function sessionValues(values: Values, target: Target, renamed: (text: string) => string): Values {
  const { messageID, partID } = parseLine(String(values.revert)) ?? {};
  return {
    ...values,
    ...target.place,
    id: target.id,
    parent_id: values.parent_id ? renamed(String(values.parent_id)) : null,
    // Messages that were taken back stay so. The state of the files from before that is not here.
    revert: messageID === undefined ? null : renamed(JSON.stringify({ messageID, partID })),
    permission: rulesFor(values.permission, target),
    workspace_id: null,
    share_url: null,
    time_updated: target.updatedMs,
  };
}

/** `present` are the ids that the target has already. Rows with the same keys keep them. */
export function transplant(rows: Row[], target: Target, present: string[] = []): Row[] {
  const from = String(rows.find(({ table }) => table === 'session')?.values.id);
  const here = new Map(present.map((id) => [turnKey(id), id]));
  const ids = new Map([...Object.entries(target.relatives), [from, target.id]]);
  for (const id of rows.filter(isTurn).map(({ values }) => String(values.id)))
    ids.set(
      id,
      here.get(turnKey(id)) ?? (from === target.id && present.length === 0 ? id : turnIdIn(target.id, id)),
    );
  const renamed = (text: string): string => text.replace(ANY_ID, (id) => ids.get(id) ?? id);

  return rows.map(({ table, values }): Row => {
    if (table === 'session') return { table, values: sessionValues(values, target, renamed) };
    const changed: Values = { ...values, session_id: target.id };
    for (const column of ['id', 'message_id'].filter((name) => name in values))
      changed[column] = ids.get(String(values[column])) ?? null;
    if (typeof values.data === 'string') {
      // `/undo` deletes each listed file that it finds no snapshot of, and these are the original's.
      const patch = table === 'part' ? patchedFiles(values.data) : undefined;
      changed.data = patch ? JSON.stringify({ ...patch.part, files: [] }) : renamed(values.data);
    }
    return { table, values: changed };
  });
}
