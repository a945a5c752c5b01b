// Rewind data, saved tool results and memory are named by absolute paths. A line that is appended again takes the
// place of its earlier self, so they are mended without rewriting any line.
import { basename, join } from 'node:path';
import { searchLines } from '../../../formats/json-lines-search.ts';
import {
  type Line,
  linesBackwardIn,
  type OpenFile,
  readRange,
  readTail,
} from '../../../formats/json-lines.ts';
import { mapStrings } from '../../../formats/json-strings.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { exists } from '../../../system/files.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';

export interface Repathing {
  /** Where the files that rewind restores are now. Empty if the session has no rewind data. */
  shifts: Shift[];
  /** The session's `tool-results` folder as it will be, and the names in it. */
  results: { folder: string; names: string[] };
  /** The folder in which the model is to keep its memories. Undefined if its recorded prompt can stay. */
  memory?: string | undefined;
}

export const RESULTS = 'tool-results';

/** Parts of `realParentDir` and of `tool-results`. Node finds fewer than 8 bytes fastest, if the first is rare. */
export const [REWIND_NEEDLE, RESULT_NEEDLE] = [Buffer.from('ParentD'), Buffer.from('-result')];

/** The same for the recorded `systemPrompt`, and for the memory index that was shown to the model. */
const MEMORY_NEEDLES = [Buffer.from('Prompt"'), Buffer.from('AutoMem')];

/** A project's memory folder on either system, in backticks or at the start of a text or a line. */
const MEMORY_FOLDER =
  /(?<=^|`|Contents of )(?:\/|[a-z]:\\|\\\\)[^`\n]{0,1024}?[\\/]projects[\\/](?:[a-z]-)?-[\w-]*[\\/]memory[\\/]/gim;

/** The first answer nearly always comes within this many bytes. */
const OPENING = 262_144;

/** An absolute path of either system that leads into a `tool-results` folder, alone or in a sentence. */
const SAVED_RESULT =
  /(?<=^|[\s"'`(])(?:\/|[a-z]:\\|\\\\)(?:(?! \/).){0,1024}?[\\/]tool-results[\\/]([\w-]+(?:\.\w+)*)/gi;

const CLIENT_TAIL = 65_536;

/** What the client looks for only near the end of a transcript. */
const CLOSING_TYPES = [
  'custom-title',
  'ai-title',
  'tag',
  'agent-name',
  'agent-color',
  'pr-link',
  'last-prompt',
  'worktree-state',
];

/** A session that has only made new files has no backups, so its last lines are asked too. */
export const mayHaveRewindData = (root: Root, id: string, file: OpenFile): boolean =>
  exists(join(claudeFolder(root), 'file-history', id)) ||
  /ParentDir"|"tools-used","tools":\[[^\]]*"(Write|Edit)"/.test(readTail(file).toString('latin1'));

const clientVersionIn = (bytes: Buffer, at: number): string | undefined =>
  at === -1 ? undefined : bytes.toString('latin1', at, at + 30).split('"')[3];

/** A client that records its prompt does so before its first answer. One that has taken over may do so anywhere. */
export function mayHaveRecordedPrompt(file: OpenFile): boolean {
  const [head, tail, key] = [readRange(file, 0, Math.min(file.size, OPENING)), readTail(file), '"version":"'];
  if (head.includes('Prompt":[')) return true;
  const last = clientVersionIn(tail, tail.lastIndexOf(key));
  if (last === undefined) return false;
  return last !== clientVersionIn(head, head.indexOf(key)) || !head.includes('"type":"assistant"');
}

/** Rewind must not put a removed worktree's files over those of the checkout that took its sessions. */
const movedPath = (shifts: Shift[], path: string): string =>
  shiftOf(shifts, path)?.removed ? path : shifted(shifts, path);

function repathRewind(shifts: Shift[], line: Line): Line[] {
  const backupOf = (backup: unknown): unknown => {
    const folder = textField(recordField(backup).realParentDir);
    return folder ? { ...recordField(backup), realParentDir: movedPath(shifts, folder) } : backup;
  };
  if (typeof line.trackingPath === 'string') {
    // A file outside the session's own folder is tracked by its absolute path, and the old path stays tracked.
    // Rewind skips it once its folder no longer fits. Otherwise a copy would write to its original.
    const paths = new Set([line.trackingPath, movedPath(shifts, line.trackingPath)]);
    return [...paths].map((trackingPath) => ({ ...line, trackingPath, backup: backupOf(line.backup) }));
  }
  const snapshot = recordField(line.snapshot);
  const backups = Object.entries(recordField(snapshot.trackedFileBackups)).map(
    ([path, backup]) => [movedPath(shifts, path), backupOf(backup)] as const,
  );
  return [{ ...line, snapshot: { ...snapshot, trackedFileBackups: Object.fromEntries(backups) } }];
}

const repathResults = <T>({ folder, names }: Repathing['results'], value: T): T =>
  mapStrings(value, (text) =>
    text.includes(RESULTS)
      ? text.replace(SAVED_RESULT, (path, name: string) => (names.includes(name) ? join(folder, name) : path))
      : text,
  );

const repathMemory = (folder: string, line: Line): Line =>
  mapStrings(line, (text) =>
    text.includes('memory') ? text.replace(MEMORY_FOLDER, () => `${folder}/`) : text,
  );

const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

/** The last version of each line that holds such a path, in the order of their first versions. */
function lastVersions(file: OpenFile, { shifts, results, memory }: Repathing): Line[] {
  const needles = [
    ...(memory === undefined ? [] : MEMORY_NEEDLES),
    ...(shifts.length > 0 ? [REWIND_NEEDLE] : []),
    ...(results.names.length > 0 ? [RESULT_NEEDLE] : []),
  ];
  const last = new Map<string, Line>();
  if (needles.length === 0) return [];
  for (const { line } of searchLines(file, { pattern: needles })) {
    const { type, uuid, messageId, trackingPath } = line;
    const name = basename(textField(trackingPath)?.replaceAll('\\', '/') ?? '');
    if (isRewindLine(line)) last.set(JSON.stringify([type, messageId, name]), line);
    else if (type === 'user' && typeof uuid === 'string' && 'message' in line) last.set(uuid, line);
    else if (memory !== undefined) {
      const attached = recordField(line.attachment).type;
      // A prompt is large, and only the last one counts.
      if (attached === 'prompt_snapshot') last.set(attached, line);
      else if (attached === 'instructions') last.set(String(uuid), line);
    }
  }
  return [...last.values()];
}

const isRewindLine = ({ type }: Line): boolean => textField(type)?.startsWith('file-history-') === true;

function closingLines(file: OpenFile): Line[] {
  const lines = [
    ...linesBackwardIn(readRange(file, Math.max(0, file.size - CLIENT_TAIL), file.size), '"type"'),
  ];
  return CLOSING_TYPES.flatMap((type) => lines.filter((line) => line.type === type).slice(0, 1));
}

/**
 * The lines to append so that rewind, saved results and memory work, and after them the title and the like, which those
 * would push out of sight. None if all is in order. Append `worktree-state` and `relocated` after these.
 */
export function repathedLines(file: OpenFile, repathing: Repathing): Line[] {
  const { shifts, results, memory } = repathing;
  const lines = lastVersions(file, repathing);
  const rewind = lines.filter(isRewindLine);
  const moved = rewind.flatMap((line) => repathRewind(shifts, line));
  const messages = lines.filter(
    (line) => !isRewindLine(line) && differs(line.message, repathResults(results, line.message)),
  );
  const attachments = lines.flatMap((line) => {
    const after = memory !== undefined && line.type === 'attachment' ? repathMemory(memory, line) : line;
    return after !== line && differs(line, after) ? [after] : [];
  });
  const mended = [
    ...attachments,
    ...messages.map((line) => repathResults(results, line)),
    // A snapshot and its deltas build on each other, so they are repeated together.
    ...(differs(rewind, moved) ? moved : []),
  ];
  return mended.length > 0 ? [...mended, ...closingLines(file)] : [];
}
