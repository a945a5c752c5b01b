// A transcript gets a new path and a few more lines. None of its lines is rewritten.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { searchLines } from '../../../formats/json-lines-search.ts';
import { type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shifted, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { exists, realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import type { Draft } from '../../../writes/draft.ts';
import { replace } from '../../../writes/replace.ts';
import type { FromBundle, Placed, Placement, PlaceOrder, Relocation } from '../../contract/relocation.ts';
import { textField } from '../../shared/transcripts/fields.ts';
import {
  asJsonLines,
  bringFolder,
  bringTranscript,
  filesUnder,
  listFolder,
  storedTranscript,
  TRANSCRIPT,
} from '../../shared/transcripts/session-files.ts';
import { appendTurns, transcriptsOf, type TurnKey, turnsIn } from '../../shared/transcripts/turns.ts';
import { appendRepathed } from './append-repathed.ts';
import { prompts } from './history.ts';
import { memory, memoryFolder } from './memory.ts';
import {
  mayHaveRecordedPrompt,
  mayHaveRewindData,
  repathedLines,
  type Repathing,
  RESULTS,
  REWIND_NEEDLE,
} from './repathed-lines.ts';
import { REWIND, rewindCopies, rewindFolder, shownWhole, sideFolder } from './rewind-copies.ts';
import { refiled, sessionsFolder } from './slug.ts';
import { readTranscript } from './transcript.ts';
import { newBinding } from './worktree-state.ts';

/** The name in a bundle of the folder with a session's subagents and saved results. */
const SIDE = 'side';

/** `local` is where the file is now that the destination has already, if it has one. */
type SideFile = { name: string; path: string; to: string; local: string | undefined };

const keyOf: TurnKey = ({ type, uuid }) =>
  type === 'user' || type === 'assistant' ? textField(uuid) : undefined;

function transcriptFor({ root }: PlaceOrder, placement: Placement): string {
  const { cwd, id } = placement;
  const stored = placement.kind === 'import' ? placement.onto : placement.session;
  if (!stored) return join(sessionsFolder(root, cwd), `${id}.jsonl`);
  return stored.cwd === cwd ? stored.transcript : refiled(root, stored.transcript, cwd);
}

function bringSideFiles(draft: Draft, placed: Placed): SideFile[] {
  const [stored, to] = [storedTranscript(placed), sideFolder(placed.transcript)];
  const from = stored && sideFolder(stored);
  const isImport = placed.kind === 'import';
  const listed = isImport ? placed.session.files : listFolder(sideFolder(placed.session.transcript), SIDE);
  const present = filesUnder(isImport && from ? listFolder(from, SIDE) : [], SIDE, to);
  const locals = new Map(present.map(({ name, path }) => [name, path]));
  bringFolder(draft, placed, { name: SIDE, from, to });
  return filesUnder<{ name: string; path: string }>(listed, SIDE, to).flatMap((file) => {
    const local = locals.get(file.name);
    // A file that another was in the way of stays as it is.
    const isBrought = isImport ? !exists(file.to) : realPath(draft.sourceOf(file.to)) === file.path;
    return isBrought || local !== undefined ? [{ ...file, local }] : [];
  });
}

/** A resumed subagent goes back to the worktree that its meta file names. One from a bundle names none outside. */
function repointSubagent(draft: Draft, { kind, shifts, cwd }: Placed, { path, to }: SideFile): void {
  const worktree = textField(parseLine(readBytes(path, LIMITS.dataFile)?.toString() ?? '')?.worktreePath);
  if (worktree === undefined) return;
  const shift = shiftOf(shifts, worktree);
  const unmoved = kind === 'import' ? cwd : worktree;
  const now = shift && !shift.removed ? shifted(shifts, worktree) : unmoved;
  if (now !== worktree)
    draft.add(replace({ file: to, before: JSON.stringify(worktree), after: JSON.stringify(now) }));
}

function extendSubagent(
  draft: Draft,
  placed: Placed<FromBundle>,
  file: SideFile,
  repathing: Repathing,
): void {
  const { path: arriving, to, local = to } = file;
  const [own, theirs] = [turnsIn(local, keyOf), new Set(turnsIn(arriving, keyOf))];
  if (theirs.size <= own.length || !own.every((key) => theirs.has(key))) return;
  const ending = (): string => withOpenFile(arriving, (open) => asJsonLines(repathedLines(open, repathing)));
  appendTurns(draft, placed, { files: { local, to, arriving }, keyOf, hasHeader: false, ending });
}

/** A subagent's large results are saved among its parent's. */
function mendSubagents(draft: Draft, placed: Placed, files: SideFile[], results: Repathing['results']): void {
  const repathing = { shifts: [], results };
  const hasNewPaths = results.names.length > 0 && placed.transcript !== placed.session.transcript;
  for (const file of files.filter(({ name }) => name.startsWith(`${SIDE}/subagents/`))) {
    const isTranscript = file.name.endsWith('.jsonl');
    if (file.local !== undefined) {
      if (isTranscript && placed.kind === 'import') extendSubagent(draft, placed, file, repathing);
    } else if (file.name.endsWith('.meta.json')) repointSubagent(draft, placed, file);
    else if (isTranscript && hasNewPaths) {
      const { size, mtimeMs } = statSync(file.path);
      const modifiedMs = placed.kind === 'import' ? placed.session.modifiedMs : mtimeMs;
      draft.add(appendRepathed({ file: file.to, size, modifiedMs, ...repathing, lines: [] }));
    }
  }
}

function repathingFor(root: Root, placement: Placement, file: OpenFile): Omit<Repathing, 'results'> {
  const { kind, session, shifts, project } = placement;
  const rewinds =
    kind === 'import'
      ? !searchLines(file, { pattern: [REWIND_NEEDLE] }).next().done
      : mayHaveRewindData(root, session.id, file);
  const remembers = project !== undefined && mayHaveRecordedPrompt(file);
  return { shifts: rewinds ? shifts : [], memory: remembers ? memoryFolder(root, project) : undefined };
}

/** The lines that say where the session runs. They come last. */
function placeLines(placed: Placed, file: OpenFile): Line[] {
  const { kind, id: sessionId, cwd, session } = placed;
  const worktreeSession = newBinding(placed, file);
  // The repeated lines push the last `gitBranch` out of sight, and may bring an older one.
  const gitBranch =
    session.branch ?? (kind === 'import' ? readTranscript(session.transcript).branch : undefined);
  return [
    { type: 'relocated', sessionId, relocatedCwd: cwd, gitBranch },
    ...(worktreeSession === undefined ? [] : [{ type: 'worktree-state', sessionId, worktreeSession }]),
  ];
}

function relocate({ root, draft }: PlaceOrder, placed: Placed, file: OpenFile): void {
  const { transcript, session, id } = placed;
  const side = bringSideFiles(draft, placed);
  const saved = side.filter(({ name }) => dirname(name) === `${SIDE}/${RESULTS}`);
  const results = {
    folder: join(sideFolder(transcript), RESULTS),
    names: saved.map(({ name }) => basename(name)),
  };
  mendSubagents(draft, placed, side, results);
  // Rewind takes a copy that is newer than the working file for the same, so these keep their times.
  bringFolder(draft, placed, { name: REWIND, from: undefined, to: rewindFolder(root, id) }, true);
  const [repathing, lines] = [{ ...repathingFor(root, placed, file), results }, placeLines(placed, file)];
  if (placed.kind === 'import' && placed.onto) {
    draft.transfer(placed.onto.transcript, transcript, false);
    const ending = (): string => asJsonLines([...repathedLines(file, repathing), ...lines]);
    return appendTurns(draft, placed, { files: transcriptsOf(placed), keyOf, hasHeader: false, ending });
  }
  bringTranscript(draft, placed);
  const { modifiedMs } = session;
  draft.add(appendRepathed({ file: transcript, size: file.size, modifiedMs, ...repathing, lines }));
}

export const relocation: Relocation = {
  transcriptFor,
  namesMovedFolder: (root, placement) =>
    withOpenFile(placement.session.transcript, (file) => {
      if (newBinding(placement, file) !== undefined) return true;
      const { memory: folder } = repathingFor(root, placement, file);
      return (
        repathedLines(file, { shifts: [], results: { folder: '/', names: [] }, memory: folder }).length > 0
      );
    }),
  relocate(order, placements) {
    for (const placed of placements)
      withOpenFile(placed.session.transcript, (file) => relocate(order, placed, file));
  },
  pack: (_, { transcript }) => [
    { name: TRANSCRIPT, path: transcript, isLog: true },
    ...listFolder(sideFolder(transcript), SIDE),
  ],
  rewindCopies,
  shownWhole,
  turns: (_, { transcript }) => turnsIn(transcript, keyOf),
  followsCheckout: true,
  memory,
  prompts,
};
