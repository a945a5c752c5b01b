// A project's entry in `.claude.json`: its trust, its permissions and its local MCP servers.
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { removeJson, renameJsonKey, setJson } from '../../../formats/json-edit.ts';
import { isRecord } from '../../../formats/json.ts';
import { shiftedCwd, shiftedJson, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { suggest } from '../../../store/suggest.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { recordField } from '../../fields.ts';
import type { CarryOrder } from '../../sessions.ts';
import { claudeStateFile, editJsonUnderLock, readClaudeState } from '../state-file.ts';
import { mergeEntries, unmerge } from './merge.ts';

type Entry = Record<string, unknown>;

const entry = v.record(v.string(), v.unknown());

const schema = v.object({
  file: absolutePath,
  from: absolutePath,
  to: absolutePath,
  /** The old entry as it was, and with its paths shifted. */
  source: entry,
  carried: entry,
  /** The entry that was at the new path already. */
  existing: v.optional(entry),
  keepOriginal: v.boolean(),
});

/** Sets only the keys that differ, so that the rest keeps its formatting. */
function setEntry(text: string, key: string, current: unknown, wanted: unknown): string {
  if (wanted === undefined) return removeJson(text, ['projects', key]);
  if (!isRecord(current) || !isRecord(wanted)) return setJson(text, ['projects', key], wanted);
  return Object.keys({ ...current, ...wanted }).reduce((edited, name) => {
    if (isDeepStrictEqual(current[name], wanted[name])) return edited;
    return name in wanted
      ? setJson(edited, ['projects', key, name], wanted[name])
      : removeJson(edited, ['projects', key, name]);
  }, text);
}

/** Gives an entry another key, and merges it if that key is taken. */
function transfer(
  text: string,
  projects: Entry,
  from: string,
  to: string,
  value: Entry,
  keepOriginal: boolean,
): string {
  if (!keepOriginal && from in projects && !(to in projects)) {
    return setEntry(renameJsonKey(text, ['projects', from], to), to, projects[from], value);
  }
  const merged = setEntry(text, to, projects[to], mergeEntries(recordField(projects[to]), value));
  return keepOriginal ? merged : removeJson(merged, ['projects', from]);
}

export const projectEntry = defineWrite('claude-project', schema, {
  summary: ({ file, from, to, existing, keepOriginal }) =>
    `${existing ? 'merge' : keepOriginal ? 'copy' : 'rename'} the entry ${from} -> ${to} in ${file}`,
  paths: ({ file }) => [file],
  apply({ file, from, to, source, carried, keepOriginal }) {
    editJsonUnderLock(file, (text, state) => {
      const projects = recordField(state.projects);
      // An entry that has changed since the plan holds something that would not come along.
      const changed = from in projects && !isDeepStrictEqual(projects[from], source);
      return transfer(text, projects, from, to, carried, keepOriginal || changed);
    });
  },
  undo({ file, from, to, source, carried, existing, keepOriginal }) {
    editJsonUnderLock(file, (text, state) => {
      const projects = recordField(state.projects);
      if (!existing && !keepOriginal && to in projects) {
        const back = [{ from: to, to: from, mode: 'move', trusted: true } as const];
        const value = isDeepStrictEqual(projects[to], carried)
          ? source
          : shiftedJson(back, recordField(projects[to]));
        return transfer(text, projects, to, from, value, false);
      }
      const rest = setEntry(
        text,
        to,
        projects[to],
        unmerge(projects[to], existing, mergeEntries(existing ?? {}, carried)),
      );
      return keepOriginal
        ? rest
        : setEntry(rest, from, projects[from], mergeEntries(recordField(projects[from]), source));
    });
  },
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
    const carried = shiftedJson(shifts, source);
    const existing = isRecord(planned[to]) ? planned[to] : undefined;
    const clashes = clashingServers(existing ?? {}, carried);
    if (clashes.length > 0)
      draft.note(
        `Both entries in ${file} have a server named ${clashes.join(', ')}. ${to} keeps its own, and the other stays under ${from}.`,
      );
    const keepOriginal = shift.mode !== 'move' || clashes.length > 0;
    if (keepOriginal && existing && isDeepStrictEqual(mergeEntries(existing, carried), existing)) continue;
    draft.add(projectEntry({ file, from, to, source, carried, existing, keepOriginal }));
    planned[to] = mergeEntries(existing ?? {}, carried);
  }
}
