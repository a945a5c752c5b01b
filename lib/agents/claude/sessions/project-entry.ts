// A project's entry in `.claude.json`: its trust, its permissions and its local MCP servers.
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { JsonMembers, removeJson, setJson } from '../../../formats/json-edit.ts';
import { isRecord } from '../../../formats/json.ts';
import { shiftedCwd, shiftedJson, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { suggest } from '../../../store/suggest.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { claudeStateFile, editJsonUnderLock, readClaudeState } from '../state-file.ts';
import { mergeEntries, unmerge } from './merge.ts';
import { settingShifter, shiftedSettings } from './setting-paths.ts';

type Entry = Record<string, unknown>;

const entry = v.record(v.string(), v.unknown());

const changeSchema = v.object({
  /** As it was written, which may be a Windows path. */
  from: v.string(),
  to: absolutePath,
  /** The old entry as it was, and with its paths shifted. */
  source: entry,
  carried: entry,
  /** The entry that was at the new path already. */
  existing: v.optional(entry),
  keepOriginal: v.boolean(),
});

type Change = v.InferOutput<typeof changeSchema>;

const schema = v.union([
  v.object({ file: absolutePath, changes: v.array(changeSchema) }),
  // The first release wrote the file once for each entry.
  v.pipe(
    v.object({ file: absolutePath, ...changeSchema.entries }),
    v.transform(({ file, ...change }) => ({ file, changes: [change] })),
  ),
]);

/** Sets only the keys that differ, so that the rest keeps its formatting. */
function setEntry(projects: JsonMembers, key: string, wanted: unknown): void {
  const current = projects.get(key);
  if (wanted === undefined) return projects.remove(key);
  if (!isRecord(current) || !isRecord(wanted)) return projects.set(key, wanted);
  for (const name of Object.keys({ ...current, ...wanted })) {
    if (isDeepStrictEqual(current[name], wanted[name])) continue;
    projects.edit(key, (text, style) =>
      name in wanted ? setJson(text, [name], wanted[name], style) : removeJson(text, [name]),
    );
  }
}

const mergeInto = (projects: JsonMembers, key: string, value: Entry): void =>
  setEntry(projects, key, mergeEntries(recordField(projects.get(key)), value));

/** Gives an entry another key, and merges it if that key is taken. */
function transfer(
  projects: JsonMembers,
  from: string,
  to: string,
  value: Entry,
  keepOriginal: boolean,
): void {
  if (!keepOriginal && projects.get(to) === undefined) {
    projects.rename(from, to);
    return setEntry(projects, to, value);
  }
  mergeInto(projects, to, value);
  if (!keepOriginal) projects.remove(from);
}

function applyChange(projects: JsonMembers, { from, to, source, carried, keepOriginal }: Change): void {
  // An entry that has changed since the plan holds something that would not come along.
  const changed = !isDeepStrictEqual(projects.get(from) ?? source, source);
  transfer(projects, from, to, carried, keepOriginal || changed);
}

function undoChange(
  projects: JsonMembers,
  { from, to, source, carried, existing, keepOriginal }: Change,
): void {
  const current = projects.get(to);
  if (!existing && !keepOriginal && current !== undefined) {
    const back = [{ from: to, to: from, mode: 'move', trusted: true } as const];
    const restored = Object.entries(recordField(current)).map(([key, now]) => [
      key,
      isDeepStrictEqual(now, carried[key]) ? source[key] : shiftedJson(back, now),
    ]);
    const value = Object.fromEntries(restored) as Entry;
    return transfer(projects, to, from, value, false);
  }
  setEntry(projects, to, unmerge(current, existing, mergeEntries(existing ?? {}, carried)));
  if (!keepOriginal) mergeInto(projects, from, source);
}

function edited(
  text: string,
  changes: Change[],
  edit: (projects: JsonMembers, change: Change) => void,
): string {
  const projects = new JsonMembers(text, 'projects');
  for (const change of changes) edit(projects, change);
  return projects.toString();
}

export const projectEntry = defineWrite('claude-project', schema, {
  summary: ({ file, changes }) =>
    changes.map(
      ({ from, to, existing, keepOriginal }) =>
        `${existing ? 'merge' : keepOriginal ? 'copy' : 'rename'} the entry ${from} -> ${to} in ${file}`,
    ),
  paths: ({ file }) => [file],
  sharesPhase: true,
  preview: ({ changes }, text) => edited(text, changes, applyChange),
  apply: ({ file, changes }) => void editJsonUnderLock(file, (text) => edited(text, changes, applyChange)),
  undo: ({ file, changes }) =>
    void editJsonUnderLock(file, (text) => edited(text, changes.toReversed(), undoChange)),
});

export const projectKeys = (root: Root): string[] => Object.keys(recordField(readClaudeState(root).projects));

function clashingServers(ours: Entry, theirs: Entry): string[] {
  const servers = recordField(ours.mcpServers);
  return Object.entries(recordField(theirs.mcpServers)).flatMap(([name, server]) =>
    name in servers && !isDeepStrictEqual(servers[name], server) ? [name] : [],
  );
}

export function carryProjectEntries({ root, shifts, draft }: CarryOrder): void {
  // A worktree's trust and servers are its main checkout's, which needs nothing from a removed one.
  if (shifts.every(({ removed }) => removed)) return;
  const file = claudeStateFile(root);
  const projects = recordField(readClaudeState(root).projects);
  // A project that was moved twice has two entries on their way to one key.
  const planned = { ...projects };
  const changes: Change[] = [];
  const shifter = settingShifter(shifts, root.env.HOME);
  for (const [from, source] of Object.entries(projects)) {
    const shift = shiftOf(shifts, from);
    if (!shift || shift.removed || !isRecord(source)) continue;
    if (!shift.trusted) {
      const command = suggest(root, 'carry', '--from', shift.from, '--apply', '-C', shift.to);
      draft.note(
        `The trust and local servers of ${shift.from} stay behind, because only the project's own files name that path. If it is yours:\n  ${command}`,
      );
      continue;
    }
    const to = shiftedCwd(shifts, from);
    // Only these two hold commands and rules. The rest may hold old prompts.
    const settings = Object.entries(source).filter(([key]) => key === 'mcpServers' || key === 'allowedTools');
    const carried = {
      ...shiftedJson(shifts, source),
      ...shiftedSettings(shifter, Object.fromEntries(settings)),
    };
    const existing = isRecord(planned[to]) ? planned[to] : undefined;
    const clashes = clashingServers(existing ?? {}, carried);
    if (clashes.length > 0)
      draft.note(
        `Both entries in ${file} have a server named ${clashes.join(', ')}. ${to} keeps its own, and the other stays under ${from}.`,
      );
    const keepOriginal = shift.mode !== 'move' || clashes.length > 0;
    if (keepOriginal && existing && isDeepStrictEqual(mergeEntries(existing, carried), existing)) continue;
    changes.push({ from, to, source, carried, existing, keepOriginal });
    planned[to] = mergeEntries(existing ?? {}, carried);
  }
  if (changes.length > 0) draft.add(projectEntry({ file, changes }));
}
