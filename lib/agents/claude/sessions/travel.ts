import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { contains } from '../../../paths/containment.ts';
import { shiftedCwd, shiftedJson, shiftOf } from '../../../paths/shift.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { exists } from '../../../system/files.ts';
import { replace } from '../../../writes/replace.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import {
  asJsonLines,
  filesUnder,
  packFolder,
  placeFiles,
  TRANSCRIPT,
  transcriptOf,
} from '../../shared/transcripts/travel-files.ts';
import type { ArrivingSession, Destination, ImportOrder, Travel } from '../../contract/travel.ts';
import { appendTurns, type TurnKey, turnsIn } from '../../shared/transcripts/turns.ts';
import { appendRepathed } from './append-repathed.ts';
import { repathedLines, type Repathing } from './repathed-lines.ts';
import { refiled, sessionsFolder } from './slug.ts';
import { readBinding } from './transcript.ts';
import { addProject, packProject } from './travel-project.ts';

const keyOf: TurnKey = ({ type, uuid }) =>
  type === 'user' || type === 'assistant' ? textField(uuid) : undefined;

const sideFolder = (transcript: string): string => transcript.slice(0, -'.jsonl'.length);

const rewindFolder = (root: Root, id: string): string => join(claudeFolder(root), 'file-history', id);

const transcriptIn = (root: Root, cwd: string, id: string): string =>
  join(sessionsFolder(root, cwd), `${id}.jsonl`);

/** The lines that say where the session runs. They come last, so no line of the bundle decides that. */
function bindingLines(
  { project }: ImportOrder,
  { id: sessionId, cwd, shifts, worktree }: Destination,
  arriving: OpenFile,
  local?: Session,
): Line[] {
  const bound = (binding: Line | undefined): Line | undefined =>
    binding?.worktreePath ? binding : undefined;
  const theirs = readBinding(arriving, 'all');
  const binding =
    shiftedJson(shifts, bound(theirs)) ??
    (local && bound(withOpenFile(local.transcript, (file) => readBinding(file, 'all'))));
  const inProject = (path: unknown): string =>
    contains(project, pathField(path) ?? '') ? (path as string) : project;
  const folders = ['originalCwd', 'preEnterOriginalCwd', 'extensionRoot'].filter(
    (key) => binding && key in binding,
  );
  const worktreeSession =
    binding && worktree !== undefined
      ? {
          ...binding,
          ...Object.fromEntries(folders.map((key) => [key, inProject(binding[key])])),
          worktreePath: worktree,
          sessionId,
        }
      : null;
  return [
    ...((theirs ?? binding) ? [{ type: 'worktree-state', sessionId, worktreeSession }] : []),
    { type: 'relocated', sessionId, relocatedCwd: cwd },
  ];
}

function repathingFor(session: ArrivingSession, { shifts }: Destination, transcript: string): Repathing {
  const names = filesUnder(session.files, 'side/tool-results', '').map(({ to }) => to.replace(/^\//, ''));
  return { shifts, results: { folder: join(sideFolder(transcript), 'tool-results'), names } };
}

/** Subagents, saved results and rewind data. `wasAt` is where the side folder here lies now. */
function addSideFiles(
  order: ImportOrder,
  session: ArrivingSession,
  destination: Destination,
  transcript: string,
  wasAt?: string,
): void {
  const { draft, root } = order;
  const { modifiedMs } = session;
  const side = sideFolder(transcript);
  const arriving = filesUnder(session.files, 'side', side).map((file) => ({
    ...file,
    modifiedMs,
    isNew: !draft.isTaken(file.to),
  }));
  // Rewind takes a backup that is newer than the working file for the same, so backups keep their times.
  placeFiles(order, [
    ...filesUnder(session.files, 'rewind', rewindFolder(root, destination.id)),
    ...arriving,
  ]);
  const { results } = repathingFor(session, destination, transcript);
  for (const { path, to, isNew } of arriving.filter(({ name }) => name.startsWith('side/subagents/'))) {
    if (isNew && to.endsWith('.meta.json')) {
      const worktree = textField(parseLine(readFileSync(path, 'utf8'))?.worktreePath);
      if (worktree === undefined) continue;
      const here = shiftOf(destination.shifts, worktree)
        ? shiftedCwd(destination.shifts, worktree)
        : destination.cwd;
      draft.add(replace({ file: to, before: JSON.stringify(worktree), after: JSON.stringify(here) }));
    } else if (isNew && to.endsWith('.jsonl') && results.names.length > 0) {
      const size = withOpenFile(path, (file) => file.size);
      draft.add(appendRepathed({ file: to, size, modifiedMs, shifts: [], results, lines: [] }));
    } else if (!isNew && to.endsWith('.jsonl') && wasAt !== undefined) {
      const local = wasAt + to.slice(side.length);
      const [own, theirs] = [new Set(turnsIn(local, keyOf)), new Set(turnsIn(path, keyOf))];
      if (theirs.size <= own.size || ![...own].every((key) => theirs.has(key))) continue;
      const ending = (): string =>
        withOpenFile(path, (file) => asJsonLines(repathedLines(file, { shifts: [], results })));
      appendTurns(order, { local, file: to, arriving: path, modifiedMs, keyOf, hasHeader: false, ending });
    }
  }
}

function add(order: ImportOrder, session: ArrivingSession, destination: Destination): string {
  const [arriving, { modifiedMs }] = [transcriptOf(session), session];
  const to = transcriptIn(order.root, destination.cwd, destination.id);
  addSideFiles(order, session, destination, to);
  placeFiles(order, [{ ...arriving, to, modifiedMs }]);
  withOpenFile(arriving.path, (file) => {
    const lines = bindingLines(order, destination, file);
    order.draft.add(
      appendRepathed({
        file: to,
        size: file.size,
        modifiedMs,
        ...repathingFor(session, destination, to),
        lines,
      }),
    );
  });
  return to;
}

function extend(
  order: ImportOrder,
  session: ArrivingSession,
  destination: Destination,
  local: Session,
): string {
  const { draft, root } = order;
  const wanted = refiled(root, local.transcript, destination.cwd);
  const to = destination.cwd === local.cwd || draft.isTaken(wanted) ? local.transcript : wanted;
  if (to !== local.transcript) {
    if (exists(sideFolder(local.transcript)) && !draft.isTaken(sideFolder(to)))
      draft.transfer(sideFolder(local.transcript), sideFolder(to), false);
    draft.transfer(local.transcript, to, false);
  }
  addSideFiles(order, session, destination, to, draft.sourceOf(sideFolder(to)));
  const arriving = transcriptOf(session).path;
  const ending = (): string =>
    withOpenFile(arriving, (file) =>
      asJsonLines([
        ...repathedLines(file, repathingFor(session, destination, to)),
        ...bindingLines(order, destination, file, local),
      ]),
    );
  appendTurns(order, {
    local: local.transcript,
    file: to,
    arriving,
    modifiedMs: session.modifiedMs,
    keyOf,
    hasHeader: false,
    ending,
  });
  return to;
}

export const travel: Travel = {
  pack: (root, { id, transcript }) => [
    { name: TRANSCRIPT, path: transcript, isLog: true },
    ...packFolder(sideFolder(transcript), 'side'),
    ...packFolder(rewindFolder(root, id), 'rewind'),
  ],
  packProject,
  turnsHere: (_, { transcript }) => turnsIn(transcript, keyOf),
  turnsArriving: (session) => turnsIn(transcriptOf(session).path, keyOf),
  isIdTaken: ({ root, draft }, id, cwd) => draft.isTaken(transcriptIn(root, cwd, id)),
  add,
  extend,
  followsCheckout: true,
  addProject,
};
