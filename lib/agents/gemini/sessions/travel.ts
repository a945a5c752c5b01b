import { fsyncSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setJson } from '../../../formats/json-edit.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import { withFile } from '../../../system/durable.ts';
import { realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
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
import type { ArrivingSession, Destination, ImportOrder, PackedFile, Travel } from '../../contract/travel.ts';
import { appendTurns, type TurnKey, turnsIn, wholeLinesIn } from '../../shared/transcripts/turns.ts';
import { geminiFolder } from '../home.ts';
import { outputsIn, repathed, type Repathing } from './chat-paths.ts';
import { isHeader, isOneObject, lastSetting, oneObjectAsLines, promptOf } from './chat.ts';
import { lastUpdatedMs } from './cleanup.ts';
import { SlugPlan } from './marker.ts';
import { geminiSessions } from './scan.ts';
import { belongingsOf, slugFolderOf } from './store.ts';
import { addShared, packShared } from './travel-shared.ts';

const MINUTE_MS = 60_000;

const keyOf: TurnKey = (line) => (line.type === 'gemini' || promptOf(line) ? textField(line.id) : undefined);

/** A session's folders by their names in a bundle. Its log stays behind. */
const foldersOf = (slugFolder: string, id: string): [name: string, folder: string][] =>
  (['subagents', 'plans', 'outputs'] as const).map((name) => [
    name,
    join(slugFolder, belongingsOf(id)[name]),
  ]);

const plans = new WeakMap<ImportOrder, SlugPlan>();

function slugFolderFor(order: ImportOrder, cwd: string): string {
  const plan = plans.get(order) ?? new SlugPlan(realPath(geminiFolder(order.root)), order.draft);
  plans.set(order, plan);
  return plan.ensure(cwd);
}

function pack({ id, transcript }: Session): PackedFile[] {
  const chat = isOneObject(transcript)
    ? { name: TRANSCRIPT, content: Buffer.from(asJsonLines(oneObjectAsLines(transcript))) }
    : { name: TRANSCRIPT, path: transcript, isLog: true };
  return [
    chat,
    ...foldersOf(slugFolderOf(transcript), id).flatMap(([name, folder]) => packFolder(folder, name)),
  ];
}

/** The `$set` that binds an arriving chat to this machine, if it needs one. */
function endingFor(order: ImportOrder, session: ArrivingSession, { id, shifts }: Destination): string {
  const { path } = transcriptOf(session);
  const $set: Line = {};
  const [sessionId, directories] = withOpenFile(path, (file) =>
    ['sessionId', 'directories'].map((key) => lastSetting(file, key)),
  );
  if (sessionId !== id) $set.sessionId = id;
  // The client deletes a session by this date, and not by its file's.
  if (!(session.modifiedMs - lastUpdatedMs(path) < MINUTE_MS))
    $set.lastUpdated = new Date(session.modifiedMs).toISOString();
  // A resumed session may edit these folders, so a bundle can name none outside the project.
  if (directories !== undefined)
    $set.directories = shiftedJson(shifts, [directories].flat()).filter((folder) =>
      order.isOwn(pathField(folder) ?? '/'),
    );
  return Object.keys($set).length > 0 ? asJsonLines([{ $set }]) : '';
}

const repathingFor = (
  session: ArrivingSession,
  { id, shifts }: Destination,
  slugFolder: string,
): Repathing => ({
  shifts,
  outputs: outputsIn(slugFolder, session.id, id),
});

/** Writes the chat as it will be here. The client's clean-up takes the id from the first line alone. */
function stageChat(
  order: ImportOrder,
  session: ArrivingSession,
  destination: Destination,
  slugFolder: string,
): { path: string; header: Line } {
  const [arriving, path] = [transcriptOf(session).path, order.keptFile()];
  let header: Line | undefined;
  withFile(path, 'wx', (descriptor) => {
    for (const line of wholeLinesIn(arriving, statSync(arriving).size)) {
      const isFirst = header === undefined;
      header ??= parseLine(line.toString()) ?? {};
      if (!isHeader(header)) break;
      const bound = isFirst ? Buffer.from(setJson(line.toString(), ['sessionId'], destination.id)) : line;
      writeFileSync(descriptor, repathed(repathingFor(session, destination, slugFolder), bound));
    }
    writeFileSync(descriptor, endingFor(order, session, destination));
    fsyncSync(descriptor);
  });
  if (!header || !isHeader(header))
    throw new Refusal(`The bundle's gemini session ${session.id} does not start with a header.`);
  return { path, header };
}

const sideFiles = (
  { files }: ArrivingSession,
  slugFolder: string,
  id: string,
): ReturnType<typeof filesUnder> =>
  foldersOf(slugFolder, id).flatMap(([name, folder]) => filesUnder(files, name, folder));

function addTo(
  order: ImportOrder,
  session: ArrivingSession,
  destination: Destination,
  slugFolder: string,
): string {
  const { id } = destination;
  const { path, header } = stageChat(order, session, destination, slugFolder);
  const started = new Date(Date.parse(textField(header.startTime) ?? '') || session.modifiedMs).toISOString();
  const named = (number: number): string =>
    join(
      slugFolder,
      'chats',
      `session-${started.slice(0, 16).replaceAll(':', '-')}-${number > 0 ? `${number}-` : ''}${id.slice(0, 8)}.jsonl`,
    );
  let number = 0;
  while (order.draft.isTaken(named(number))) number++;
  const to = named(number);
  placeFiles(order, [
    ...sideFiles(session, slugFolder, id),
    { name: TRANSCRIPT, path, to, modifiedMs: session.modifiedMs },
  ]);
  return to;
}

export const travel: Travel = {
  pack: (_, session) => pack(session),
  packProject: packShared,
  turnsHere: (_, { transcript }) =>
    isOneObject(transcript)
      ? oneObjectAsLines(transcript).flatMap((line) => keyOf(line) ?? [])
      : turnsIn(transcript, keyOf),
  turnsArriving: (session) => turnsIn(transcriptOf(session).path, keyOf),
  isIdTaken: ({ root }, id, cwd) =>
    geminiSessions(root, [cwd]).some(
      (session) => session.cwd === cwd && session.id === id && !session.auxiliary,
    ),
  add: (order, session, destination) =>
    addTo(order, session, destination, slugFolderFor(order, destination.cwd)),
  extend(order, session, destination, { transcript }) {
    const slugFolder = slugFolderOf(transcript);
    // Of two files with one id, the client resumes the newer.
    if (isOneObject(transcript)) return addTo(order, session, destination, slugFolder);
    placeFiles(order, sideFiles(session, slugFolder, destination.id));
    appendTurns(order, {
      local: transcript,
      file: transcript,
      arriving: transcriptOf(session).path,
      modifiedMs: session.modifiedMs,
      keyOf,
      hasHeader: true,
      adjust: (line) => repathed(repathingFor(session, destination, slugFolder), line),
      ending: () => endingFor(order, session, destination),
    });
    return transcript;
  },
  addProject: (order, files) => addShared(order, files, () => slugFolderFor(order, order.project)),
};
