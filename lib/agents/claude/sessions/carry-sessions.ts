import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { findCheckout } from '../../../checkout/checkout.ts';
import { type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { repath } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftedCwd, shiftedJson, shiftOf } from '../../../paths/shift.ts';
import { exists, namesIn } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { appendLines } from '../../../writes/append.ts';
import { replace } from '../../../writes/replace.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { appendRepathed } from './append-repathed.ts';
import { mayHaveRewindData, type Repathing, savedResults } from './repathed-lines.ts';
import { transcriptsUnder } from './scan.ts';
import { refiled } from './slug.ts';
import { readBinding } from './transcript.ts';

type Candidate = CarryOrder['sessions'][number];

const inWorktree = (path: string): boolean =>
  path.includes('/.claude/worktrees/') || findCheckout(path)?.kind === 'linked';

/** The binding to append: null ends it, and undefined leaves it as it is. */
function newBinding(shifts: Shift[], { cwd }: Candidate, file: OpenFile): Line | null | undefined {
  const own = shiftOf(shifts, cwd);
  if (own?.removed) return null;
  const mayBeBound = own !== undefined && (inWorktree(cwd) || inWorktree(shifted(shifts, cwd)));
  const binding = readBinding(file, mayBeBound ? 'all' : 'tail');
  const worktree = pathField(binding?.worktreePath);
  if (!binding || worktree === undefined) return undefined;
  // A session that stays with the original must not hear of a copy.
  const moved = shiftedJson(own ? shifts : shifts.filter(({ mode }) => mode === 'move'), binding);
  const leftWithOriginal = own !== undefined && own.mode !== 'move' && moved.worktreePath === worktree;
  if (leftWithOriginal || moved.worktreePath === moved.originalCwd) return null;
  return isDeepStrictEqual(moved, binding) ? undefined : moved;
}

/** A resumed subagent goes back to the worktree that its meta file names. */
function carrySubagents({ shifts, draft }: CarryOrder, from: string, to: string): void {
  for (const name of namesIn(join(from, 'subagents')).filter((entry) => entry.endsWith('.meta.json'))) {
    const meta = parseLine(readBytes(join(from, 'subagents', name), LIMITS.dataFile)?.toString() ?? '');
    const worktree = textField(meta?.worktreePath);
    if (
      worktree === undefined ||
      shiftOf(shifts, worktree)?.removed !== undefined ||
      shifted(shifts, worktree) === worktree
    )
      continue;
    const [before, after] = [JSON.stringify(worktree), JSON.stringify(shifted(shifts, worktree))];
    draft.add(replace({ file: join(to, 'subagents', name), before, after }));
  }
}

/** A subagent's large results are saved among its parent's. */
function repathSubagents(
  { draft }: CarryOrder,
  from: string,
  to: string,
  results: Repathing['results'],
): void {
  for (const transcript of results.names.length > 0 ? transcriptsUnder(join(from, 'subagents')) : []) {
    const { size, mtimeMs: modifiedMs } = statSync(transcript);
    draft.add(
      appendRepathed({
        file: repath(transcript, from, to),
        size,
        modifiedMs,
        shifts: [],
        results,
        lines: [],
      }),
    );
  }
}

function carrySession(order: CarryOrder, session: Candidate, file: OpenFile): CarriedSession[] {
  const { root, shifts, draft } = order;
  const shift = shiftOf(shifts, session.cwd);
  const worktreeSession = newBinding(shifts, session, file);
  if (!shift && worktreeSession === undefined) return [];

  const { id: sessionId } = session;
  const cwd = shiftedCwd(shifts, session.cwd);
  const keepOriginal = shift !== undefined && shift.mode !== 'move';
  const transcript = shift ? refiled(root, session.transcript, cwd) : session.transcript;
  if (transcript === session.transcript ? keepOriginal : draft.isTaken(transcript)) {
    // For a copy this is the usual second run.
    if (transcript === session.transcript)
      draft.note(
        `Not copied: ${transcript}. Claude Code keeps both projects in that one folder, so they share it.`,
      );
    else if (!keepOriginal)
      draft.note(`Left in place: ${session.transcript}. ${transcript} has the same id.`);
    return [];
  }

  const [side, newSide] = [
    join(dirname(session.transcript), sessionId),
    join(dirname(transcript), sessionId),
  ];
  const bringsSide = side === newSide || !draft.isTaken(newSide);
  const results = savedResults(bringsSide ? side : newSide, newSide);
  if (bringsSide) {
    if (exists(side)) draft.transfer(side, newSide, keepOriginal);
    carrySubagents(order, side, newSide);
    if (side !== newSide) repathSubagents(order, side, newSide, results);
  } else if (exists(side)) {
    draft.note(`Left in place: ${side}. ${newSide} exists already.`);
  }
  draft.transfer(session.transcript, transcript, keepOriginal);
  const binding =
    worktreeSession === undefined ? [] : [{ type: 'worktree-state', sessionId, worktreeSession }];
  const relocated = { type: 'relocated', sessionId, relocatedCwd: cwd };
  const rewinds = shift !== undefined && mayHaveRewindData(root, sessionId, file);
  if (rewinds || results.names.length > 0) {
    // The repeated lines push the last `gitBranch` out of sight, and may bring an older one.
    const lines = [{ ...relocated, gitBranch: session.branch }, ...binding];
    const { size, modifiedMs } = file;
    draft.add(
      appendRepathed({ file: transcript, size, modifiedMs, shifts: rewinds ? shifts : [], results, lines }),
    );
  } else draft.add(appendLines(file, transcript, [relocated, ...binding]));
  return [{ before: session, id: sessionId, transcript, cwd }];
}

/** A transcript is renamed or copied and gets a line or two. None of its lines is rewritten. */
export const carrySessions = (order: CarryOrder): CarriedSession[] =>
  order.sessions.flatMap((session) =>
    withOpenFile(session.transcript, (file) => carrySession(order, session, file)),
  );
