import { basename, dirname } from 'node:path';
import {
  type Line,
  linesBackward,
  linesBackwardIn,
  linesForward,
  type OpenFile,
  pickFrom,
  readTail,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { searchLines } from '../../../formats/json-lines-search.ts';
import { asTitle, pathField, recordField, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { promptOf } from './prompt.ts';
import { slugOf } from './slug.ts';

/** The first prompt comes this soon after the first message, or is not looked for. A local command takes three lines. */
const OPENING_LINES = 32;

// Ends of the keys that are looked for. A search is fastest for a short needle that starts with a rare letter.
const RELOCATED = 'Cwd"';
const BINDING = 'Session"';
const TITLE = 'Title"';

const relocatedTo = (line: Line): string | undefined =>
  line.type === 'relocated' ? pathField(line.relocatedCwd) : undefined;

const bindingIn = (line: Line): Line | undefined =>
  line.type === 'worktree-state' ? recordField(line.worktreeSession) : undefined;

export function readOpening(file: OpenFile): { cwd?: string; branch?: string; prompt?: string } {
  let [cwd, branch]: (string | undefined)[] = [];
  let seen = 0;
  for (const line of linesForward(file, '"cwd"')) {
    cwd ??= pathField(line.cwd);
    branch ??= textField(line.gitBranch);
    const prompt = promptOf(line);
    if (cwd !== undefined && (prompt !== undefined || ++seen >= OPENING_LINES))
      return { cwd, branch, prompt };
  }
  return { cwd, branch };
}

/** The last `worktree-state`; empty if that ended the binding. The client repeats it near the end of the file. */
export const readBinding = (file: OpenFile, search: 'tail' | 'all'): Line | undefined =>
  pickFrom(
    search === 'all' ? linesBackward(file, BINDING) : linesBackwardIn(readTail(file), BINDING),
    bindingIn,
  );

/** The last `relocated`, else the first `cwd`. Only when the tail leaves doubt is the whole file searched. */
function ownerOf(
  transcript: string,
  file: OpenFile,
  tail: Buffer,
  firstCwd: string | undefined,
): string | undefined {
  const recent = pickFrom(linesBackwardIn(tail, RELOCATED), relocatedTo);
  if (recent !== undefined) return recent;
  const inPlace = firstCwd !== undefined && slugOf(firstCwd) === basename(dirname(transcript));
  if (inPlace && tail.length > 0) return firstCwd;
  let owner = firstCwd;
  for (const { line } of searchLines(file, { pattern: [Buffer.from(RELOCATED)] }))
    owner = relocatedTo(line) ?? owner;
  return owner;
}

function lastBranch(tail: Buffer): string | undefined {
  const at = tail.lastIndexOf('"gitBranch":');
  return at === -1 ? undefined : /^"gitBranch":"([^"\\]+)"/.exec(tail.toString('utf8', at, at + 300))?.[1];
}

/** An older client's subagent names its parent in every line. */
export const readParent = (transcript: string): string | undefined =>
  withOpenFile(transcript, (file) =>
    pickFrom(linesForward(file, '"sessionId"'), (line) => textField(line.sessionId)),
  );

export const readTranscript = (transcript: string): Partial<Session> =>
  withOpenFile(transcript, (file) => {
    const [opening, tail] = [readOpening(file), readTail(file)];
    const cwd = ownerOf(transcript, file, tail, opening.cwd);
    const titles = [...linesBackwardIn(tail, TITLE)];
    const named = (key: string): string | undefined => pickFrom(titles, (line) => textField(line[key]));
    const binding = pickFrom(linesBackwardIn(tail, BINDING), bindingIn);
    const [path, enteredFrom] = [pathField(binding?.worktreePath), pathField(binding?.originalCwd)];
    return {
      cwd,
      modifiedMs: file.modifiedMs,
      title: asTitle(named('customTitle') ?? named('aiTitle') ?? opening.prompt),
      branch: lastBranch(tail) ?? opening.branch,
      worktree: path && enteredFrom ? { path, enteredFrom } : undefined,
      unreadable: cwd === undefined ? 'it names no cwd' : undefined,
    };
  });
