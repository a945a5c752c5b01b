import { join } from 'node:path';
import {
  type Line,
  linesBackward,
  type OpenFile,
  pickFrom,
  readFirstLine,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shiftedJson } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { Refusal } from '../../../system/refusal.ts';
import { appendLines } from '../../../writes/append.ts';
import { rehead } from '../../../writes/rehead.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import {
  asJsonLines,
  HISTORY,
  importHistory,
  packHistory,
  placeFiles,
  readHistory,
  TRANSCRIPT,
  transcriptOf,
} from '../../shared/transcripts/travel-files.ts';
import type { ArrivingSession, Destination, ImportOrder, Travel } from '../../contract/travel.ts';
import { appendTurns, digestOf, type TurnKey, turnsIn } from '../../shared/transcripts/turns.ts';
import { joinedLines, partsOf, withOrdinal } from './history-base.ts';
import { isMeta, lastSettings, payloadOf } from './rollout.ts';
import { codexHome, listRollouts } from './store.ts';

const keyOf: TurnKey = (line) =>
  line.type === 'response_item' ? digestOf([line.timestamp, line.payload]) : undefined;

const turnsOf = (root: Root, transcript: string): string[] =>
  partsOf(root, transcript).flatMap((part) => turnsIn(part.transcript, keyOf, part.size));

const lastOrdinal = (file: OpenFile): number | undefined =>
  pickFrom(linesBackward(file, '"ordinal"'), ({ ordinal }) =>
    typeof ordinal === 'number' ? ordinal : undefined,
  );

/** The lines from which a resumed thread takes its folder and its sandbox, bound to this machine. */
function bindingLines(
  file: OpenFile,
  session: ArrivingSession,
  { id, cwd, shifts }: Destination,
  last: number | undefined,
): Line[] {
  const own = [{ from: session.cwd, to: cwd, mode: 'copy', trusted: false } as const, ...shifts];
  const settings = lastSettings(file);
  return (settings.length > 0 ? settings : [{ type: 'turn_context' }]).map((line, index) => {
    const payload = shiftedJson(own, payloadOf(line));
    // Whatever folder the lines name, the thread runs in this project.
    const bound =
      line.type === 'turn_context'
        ? { cwd }
        : { thread_settings: { ...recordField(payload.thread_settings), cwd } };
    return {
      ...line,
      ...(last !== undefined && { ordinal: last + 1 + index }),
      payload: { ...payload, ...bound, ...('thread_id' in payload && { thread_id: id }) },
    };
  });
}

function add(order: ImportOrder, session: ArrivingSession, destination: Destination): string {
  const arriving = transcriptOf(session);
  return withOpenFile(arriving.path, (file) => {
    const before = readFirstLine(file) ?? '';
    const meta = parseLine(before) ?? {};
    if (!isMeta(meta))
      throw new Refusal(`The bundle's Codex thread ${session.id} does not start with session_meta.`);
    const started = new Date(
      Date.parse(textField(payloadOf(meta).timestamp) ?? '') || session.modifiedMs,
    ).toISOString();
    const name = `rollout-${started.slice(0, 19).replaceAll(':', '-')}-${destination.id}.jsonl`;
    const to = join(codexHome(order.root), 'sessions', ...started.slice(0, 10).split('-'), name);
    const after = before.replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, (id) => order.idHere(id));
    const { modifiedMs } = session;
    placeFiles(order, [{ ...arriving, to, modifiedMs }]);
    if (after !== before) order.draft.add(rehead({ from: to, to, before, after }));
    const lines = bindingLines(file, session, destination, lastOrdinal(file));
    order.draft.add(
      appendLines({ ...file, modifiedMs }, to, lines, Buffer.byteLength(after) - Buffer.byteLength(before)),
    );
    return to;
  });
}

const historyFile = (root: Root): string => join(codexHome(root), 'history.jsonl');

const idsInStore = new WeakMap<ImportOrder, Set<string>>();

export const travel: Travel = {
  pack(root, { transcript }) {
    const parts = partsOf(root, transcript);
    return [
      parts.length === 1
        ? { name: TRANSCRIPT, path: transcript, isLog: true }
        : { name: TRANSCRIPT, chunks: () => joinedLines(parts) },
    ];
  },
  packProject: (root, { ids }) =>
    packHistory(
      readHistory(historyFile(root)).filter(({ session_id }) => ids.has(textField(session_id) ?? '')),
    ),
  turnsHere: (root, { transcript }) => turnsOf(root, transcript),
  turnsArriving: (session) => turnsIn(transcriptOf(session).path, keyOf),
  isIdTaken(order, id) {
    if (!idsInStore.has(order))
      idsInStore.set(order, new Set(listRollouts(order.root).map((rollout) => rollout.id)));
    return idsInStore.get(order)?.has(id) === true;
  },
  add,
  extend(order, session, destination, { transcript }) {
    const arriving = transcriptOf(session).path;
    let ordinal = withOpenFile(transcript, lastOrdinal);
    appendTurns(order, {
      local: transcript,
      file: transcript,
      arriving,
      modifiedMs: session.modifiedMs,
      keyOf,
      hasHeader: true,
      inherited: new Set(turnsOf(order.root, transcript)),
      adjust: (line) => (ordinal === undefined ? line : withOrdinal(line, ++ordinal)),
      ending: () =>
        withOpenFile(arriving, (file) => asJsonLines(bindingLines(file, session, destination, ordinal))),
    });
    return transcript;
  },
  addProject(order, files) {
    const lines = files.filter(({ name }) => name === HISTORY).flatMap(({ path }) => readHistory(path));
    const bound = lines.map((line): Line => ({
      ...line,
      session_id: order.idHere(textField(line.session_id) ?? ''),
    }));
    importHistory(order, historyFile(order.root), bound, ({ ts, text }) => [ts, text]);
  },
};
