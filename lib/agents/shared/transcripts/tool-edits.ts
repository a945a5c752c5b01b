// What a call of an editing tool asked for. Clients and MCP servers give the same few arguments different names.
import { resolve } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { portablePath } from '../../../paths/windows.ts';
import type { FileChange, PathChange, ToolCall } from '../../contract/conversation.ts';
import { recordField, textField } from './fields.ts';

const firstString = (...values: unknown[]): string | undefined =>
  values.find((value) => typeof value === 'string');

export function fileInCall({ input, cwd }: Pick<ToolCall, 'input' | 'cwd'>): string | undefined {
  const path = textField(input.file_path ?? input.filePath ?? input.notebook_path ?? input.path);
  return path && resolve(cwd, portablePath(path));
}

function changeIn(input: Line): FileChange[] {
  const before = firstString(input.old_string, input.oldString, input.oldText);
  const after = firstString(input.new_string, input.newString, input.newText, input.content);
  if (after === undefined) return [];
  const everywhere = (input.replace_all ?? input.replaceAll) === true;
  return [before ? { kind: 'replace', before, after, everywhere } : { kind: 'write', text: after }];
}

/** None for a call that is no edit. */
export function changesInCall(call: Pick<ToolCall, 'name' | 'input' | 'cwd'>): PathChange[] {
  const { name, input } = call;
  const path = /edit|write|replace/i.test(name) && input.dryRun !== true ? fileInCall(call) : undefined;
  if (path === undefined) return [];
  if ('notebook_path' in input) return [{ kind: 'touch', path }];
  const edits = Array.isArray(input.edits) ? input.edits.map(recordField) : [input];
  return edits.flatMap(changeIn).map((change) => ({ ...change, path }));
}

/** The hunks of a unified diff of one file. */
export const patchIn = (diff: string): FileChange => ({
  kind: 'patch',
  hunks: diff
    .split(/^@@.*\n/m)
    .slice(1)
    .map((hunk) => hunk.split('\n').filter((line) => /^[-+ ]/.test(line))),
});

/** A patch that makes a whole file, or deletes one. */
export const wholeFilePatch = (sign: '+' | '-', text: string): FileChange => ({
  kind: 'patch',
  hunks: [
    text
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => sign + line),
  ],
});

const PATCHED_FILE =
  /^\*\*\* (?:Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:(?!\*\*\* \w+ (?:File:|Patch)).*\n)*)/gm;

/** What a patch in the format of `apply_patch` changes. */
export const changesInPatch = (patch: string, cwd: string): PathChange[] =>
  [...patch.replaceAll('\r\n', '\n').matchAll(PATCHED_FILE)].flatMap(([, name = '', movedTo, body = '']) => {
    const pathOf = (typed: string): string => resolve(cwd, portablePath(typed.trim()));
    // The first hunk needs no `@@`, and a blank line of context no space.
    const change = patchIn(`@@\n${body.replace(/^\n/gm, ' \n')}`);
    return [
      ...(movedTo ? [{ kind: 'touch' as const, path: pathOf(name) }] : []),
      { ...change, path: pathOf(movedTo ?? name) },
    ];
  });
