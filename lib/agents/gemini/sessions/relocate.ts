import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { setJson } from '../../../formats/json-edit.ts';
import { type Line, type OpenFile, readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { contains } from '../../../paths/containment.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import { Refusal } from '../../../system/refusal.ts';
import { appendLines } from '../../../writes/append.ts';
import type { Draft } from '../../../writes/draft.ts';
import type { Placed, Placement, PlaceOrder, Relocation } from '../../contract/relocation.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import {
  asJsonLines,
  bringFolder,
  bringTranscript,
  listFolder,
  storedTranscript,
  TRANSCRIPT,
  workspaceShifts,
} from '../../shared/transcripts/session-files.ts';
import { appendTurns, transcriptsOf, type TurnKey, turnsIn } from '../../shared/transcripts/turns.ts';
import { chatCopy } from './chat-copy.ts';
import { outputsIn, repathed, repathedMessages } from './chat-paths.ts';
import { isHeader, isOneObject, lastSetting, oneObjectAsLines, promptOf } from './chat.ts';
import { lastUpdatedMs } from './cleanup.ts';
import { slugPlan } from './marker.ts';
import { memory, prompts } from './slug-files.ts';
import { belongingsOf, slugFolderOf } from './store.ts';

const MINUTE_MS = 60_000;

/** A session's log stays out of a bundle. */
const PACKED = ['subagents', 'plans', 'outputs'] as const;

const keyOf: TurnKey = (line) => (line.type === 'gemini' || promptOf(line) ? textField(line.id) : undefined);

/** A chat of one object cannot be appended to. It gets a second file, and the client resumes the newer. */
const isExtended = (placement: Placement): boolean =>
  placement.kind === 'import' && placement.onto !== undefined && !isOneObject(placement.onto.transcript);

function transcriptFor(order: PlaceOrder, placement: Placement): string {
  const { kind, session, id, cwd } = placement;
  const stored = storedTranscript(placement);
  if (stored && isExtended(placement)) return stored;
  const chats = join(slugPlan(order, stored && slugFolderOf(stored)).ensure(cwd), 'chats');
  if (kind !== 'import') return join(chats, basename(session.transcript));
  const header = parseLine(withOpenFile(session.transcript, readFirstLine) ?? '') ?? {};
  if (!isHeader(header))
    throw new Refusal(`The bundle's gemini session ${session.id} does not start with a header.`);
  const startedMs = Date.parse(textField(header.startTime) ?? '') || session.modifiedMs;
  const started = new Date(startedMs).toISOString().slice(0, 16).replaceAll(':', '-');
  for (let number = 0; ; number++) {
    const path = join(chats, `session-${started}-${number > 0 ? `${number}-` : ''}${id.slice(0, 8)}.jsonl`);
    if (!order.draft.isTaken(path)) return path;
  }
}

/** The `$set` that a chat needs in its new place, if any. */
function settingsToAppend(placed: Placed, file: OpenFile): Line[] {
  const { kind, id, session } = placed;
  const [shifts, before] = [workspaceShifts(placed), lastSetting(file, 'directories')];
  const $set: Line = {};
  const directories = shiftedJson(shifts, [before ?? []].flat()).filter(
    // A resumed session may edit these folders, so a bundle can name none outside the project.
    (folder) => kind !== 'import' || shifts.some(({ to }) => contains(to, resolve(pathField(folder) ?? '/'))),
  );
  if (before !== undefined && (isExtended(placed) || !isDeepStrictEqual(before, directories)))
    $set.directories = directories;
  if (kind === 'import' && lastSetting(file, 'sessionId') !== id) $set.sessionId = id;
  // The client deletes a session by this date, and not by its file's.
  if (kind === 'import' && !(session.modifiedMs - lastUpdatedMs(session.transcript) < MINUTE_MS))
    $set.lastUpdated = new Date(session.modifiedMs).toISOString();
  return Object.keys($set).length > 0 ? [{ $set }] : [];
}

function bringBelongings(draft: Draft, placed: Placed): void {
  const stored = storedTranscript(placed);
  for (const name of [...PACKED, ...(placed.kind === 'import' ? [] : (['log'] as const))]) {
    const path = belongingsOf(placed.id)[name];
    const [from, to] = [
      stored && join(slugFolderOf(stored), path),
      join(slugFolderOf(placed.transcript), path),
    ];
    // A session can have several chats.
    if (from === undefined || from === to || draft.sourceOf(to) !== from)
      bringFolder(draft, placed, { name, from, to });
  }
}

function relocate(draft: Draft, placed: Placed): void {
  const { session, transcript: to, id, shifts } = placed;
  const from = session.transcript;
  bringBelongings(draft, placed);
  const outputs = outputsIn(slugFolderOf(to), session.id, id);
  if (placed.kind === 'copy') {
    draft.ensureFolder(dirname(to));
    return draft.add(chatCopy({ from, to, size: statSync(from).size, repathing: { shifts, outputs } }));
  }
  // A rewind must not take a removed worktree's edits out of the checkout that took its sessions.
  const repathing = { shifts: shifts.filter(({ removed }) => !removed), outputs };
  withOpenFile(from, (file) => {
    if (placed.kind === 'import' && isExtended(placed))
      return appendTurns(draft, placed, {
        files: transcriptsOf(placed),
        keyOf,
        hasHeader: true,
        adjust: (line) => repathed(repathing, line),
        ending: () => asJsonLines(settingsToAppend(placed, file)),
      });
    // The client's clean-up takes the id from the first line alone.
    const withId = (header: string): string => setJson(header, ['sessionId'], id);
    const growth = bringTranscript(draft, placed, placed.kind === 'import' ? withId : undefined);
    const lines = isOneObject(from)
      ? []
      : [...repathedMessages(file, repathing), ...settingsToAppend(placed, file)];
    if (lines.length > 0)
      draft.add(appendLines({ ...file, modifiedMs: session.modifiedMs }, to, lines, growth));
  });
}

export const relocation: Relocation = {
  transcriptFor,
  relocate({ draft }, placements) {
    for (const placed of placements) relocate(draft, placed);
  },
  pack: (_, { id, transcript }) => [
    isOneObject(transcript)
      ? { name: TRANSCRIPT, content: Buffer.from(asJsonLines(oneObjectAsLines(transcript))) }
      : { name: TRANSCRIPT, path: transcript, isLog: true },
    ...PACKED.flatMap((name) => listFolder(join(slugFolderOf(transcript), belongingsOf(id)[name]), name)),
  ],
  turns: (_, { transcript }) =>
    isOneObject(transcript)
      ? oneObjectAsLines(transcript).flatMap((line) => keyOf(line) ?? [])
      : turnsIn(transcript, keyOf),
  memory,
  prompts,
};
