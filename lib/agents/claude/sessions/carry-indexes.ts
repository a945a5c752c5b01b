// Claude Code's small records of sessions: background jobs, and the index that older versions kept.
import { dirname, join } from 'node:path';
import { shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { claudeFolder } from '../../../store/root.ts';
import { exists, namesIn } from '../../../system/files.ts';
import { stringEdits } from '../../../writes/json-edits.ts';
import { planJsonEdits } from '../../shared/json-file.ts';
import type { Placed } from '../../contract/relocation.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { sessionsInSlug } from './scan.ts';
import { slugFolder } from './slug.ts';

const INDEX = 'sessions-index.json';

/** Changes the fields that hold a folder or a transcript. A prompt is left alone, even if it is a path. */
function pathEdits({ shifts }: CarryOrder, placed: Placed[], text: string) {
  const transcripts = new Map(placed.map(({ session, transcript }) => [session.transcript, transcript]));
  return stringEdits(text, (value, path) =>
    /(cwd|path|dir)$/i.test(String(path.at(-1)))
      ? (transcripts.get(value) ?? shiftedCwd(shifts, value))
      : value,
  );
}

/** A job is one process, so it stays with the original of a copy. */
export function carryJobs(order: CarryOrder, placed: Placed[]): void {
  const folder = join(claudeFolder(order.root), 'jobs');
  const shifts = order.shifts.filter(({ mode }) => mode === 'move');
  const moved = placed.filter(({ session }) => shiftOf(order.shifts, session.cwd)?.mode === 'move');
  const ids = new Set(moved.map(({ id }) => id));
  for (const name of shifts.length > 0 ? namesIn(folder) : []) {
    planJsonEdits(order.draft, { file: join(folder, name, 'state.json') }, ({ sessionId, cwd }, text) => {
      const shift = shiftOf(shifts, String(cwd));
      // A session of a removed worktree may be left where it is, as when it is live.
      const follows = ids.has(String(sessionId)) || (shift && !shift.removed && order.vacates(shift));
      return follows ? pathEdits({ ...order, shifts }, moved, text) : [];
    });
  }
}

/** The index goes along if all the sessions of its folder do, and the new folder has none. */
export function carrySessionIndexes(order: CarryOrder, placed: Placed[]): void {
  const { root, shifts, draft } = order;
  const taken = new Set(placed.map(({ session }) => session.transcript));
  for (const path of new Set([...order.folders, ...placed.map(({ session }) => session.cwd)])) {
    const shift = shiftOf(shifts, path);
    const [source, file] = [path, shiftedCwd(shifts, path)].map((each) =>
      join(slugFolder(root, each), INDEX),
    ) as [string, string];
    if (!shift || shift.removed || !exists(source) || draft.isTaken(file)) continue;
    if (sessionsInSlug(dirname(source)).some(({ cwd, transcript }) => cwd && !taken.has(transcript)))
      continue;
    draft.transfer(source, file, shift.mode !== 'move');
    planJsonEdits(draft, { file, source }, (_, text) => pathEdits(order, placed, text));
  }
}
