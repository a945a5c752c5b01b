// What a call of an editing tool asked for. Clients and MCP servers give the same few arguments different names.
import { resolve } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { portablePath } from '../../../paths/windows.ts';
import type { FileChange } from '../../contract/conversation.ts';
import { recordField, textField } from './fields.ts';

export interface RecordedCall {
  id: string;
  name: string;
  input: Line;
  /** Where it was made, if the transcript says so for each call. */
  cwd?: string | undefined;
}

const firstString = (...values: unknown[]): string | undefined =>
  values.find((value) => typeof value === 'string');

export function fileInCall({ input, cwd }: RecordedCall, sessionCwd: string): string | undefined {
  const path = textField(input.file_path ?? input.filePath ?? input.path);
  return path && resolve(cwd ?? sessionCwd, portablePath(path));
}

function changeIn(input: Line): FileChange[] {
  const before = firstString(input.old_string, input.oldString, input.oldText);
  const after = firstString(input.new_string, input.newString, input.newText, input.content);
  if (after === undefined) return [];
  const everywhere = (input.replace_all ?? input.replaceAll) === true;
  return [before ? { kind: 'replace', before, after, everywhere } : { kind: 'write', text: after }];
}

/** None for a call that is no edit. */
export function changesInCall({ name, input }: RecordedCall): FileChange[] {
  if (!/edit|write|replace/i.test(name) || input.dryRun === true) return [];
  return Array.isArray(input.edits) ? input.edits.map(recordField).flatMap(changeIn) : changeIn(input);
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
