import { withoutComments } from '../../formats/json-edit.ts';
import { parseJsonObject } from '../../formats/json.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { describeError } from '../../system/refusal.ts';
import type { Draft } from '../../writes/draft.ts';
import { type JsonEdit, jsonEdits } from '../../writes/json-edits.ts';

export interface JsonFile {
  file: string;
  /** Where it is now, if an earlier write is to put it at `file`. */
  source?: string;
  /** Whether its client writes it under a lock folder. */
  locked?: boolean;
  /** Whether its client allows comments in it. */
  hasComments?: boolean;
  /** If so, it is left for the search for residue to name. */
  isTracked?: () => boolean;
}

/** Plans edits of one of an agent's JSON files. One that cannot be read is named, and holds up nothing else. */
export function planJsonEdits(
  draft: Draft,
  { file, source = file, locked = false, hasComments = false, isTracked }: JsonFile,
  plan: (json: Record<string, unknown>, text: string) => JsonEdit[],
): void {
  let [text, json] = ['', {}];
  try {
    text = readText(source, LIMITS.dataFile) ?? '';
    json = parseJsonObject(hasComments ? withoutComments(text) : text, source);
  } catch (error) {
    // A parser's own message quotes the file, which may hold a secret.
    return draft.note(`Left alone: ${describeError(error).replace(/(is not valid JSON): .*/s, '$1.')}`);
  }
  const edits = plan(json, text);
  if (edits.length > 0 && !isTracked?.()) draft.add(jsonEdits({ file, locked, edits }));
}
