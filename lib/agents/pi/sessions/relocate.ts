// pi takes a session's folder from its first line and from nowhere else, so that line has to change.
import { basename, dirname, join } from 'node:path';
import { setJson } from '../../../formats/json-edit.ts';
import { readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { namesIn } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import type { Placed, Placement, PlaceOrder, Relocation } from '../../contract/relocation.ts';
import { derivedId } from '../../shared/transcripts/derived-id.ts';
import { textField } from '../../shared/transcripts/fields.ts';
import { bringTranscript, oncePerPlan, TRANSCRIPT } from '../../shared/transcripts/session-files.ts';
import {
  appendTurns,
  digestOf,
  transcriptsOf,
  type TurnKey,
  turnsIn,
} from '../../shared/transcripts/turns.ts';
import { isHeader } from './scan.ts';
import { folderFor, piStore } from './store.ts';

/** `pi -c` reads no more than this of a file to find its header. */
const LONGEST_HEADER = 512;

const keyOf: TurnKey = (line) =>
  line.type === 'message' ? digestOf([line.id, line.timestamp, line.message]) : undefined;

const storeOf = oncePerPlan(({ root }) => piStore(root));

function nameOf({ kind, session, id }: Placement): string {
  const name = basename(session.transcript);
  if (kind !== 'import')
    return name.includes(session.id) || id === session.id ? name.replace(session.id, id) : `${id}_${name}`;
  const header = parseLine(withOpenFile(session.transcript, readFirstLine) ?? '') ?? {};
  if (!isHeader(header))
    throw new Refusal(`The bundle's pi session ${session.id} does not start with a header.`);
  const started = textField(header.timestamp) ?? new Date(session.modifiedMs).toISOString();
  return `${started.replace(/\W/g, '-').slice(0, 40)}_${id}.jsonl`;
}

/** Where the session is from which this one was forked. One that is not in the bundle may have come before. */
function parentOf(header: string, placed: Placed, all: Placed[]): string | undefined {
  const path = textField(parseLine(header)?.parentSession)?.replaceAll('\\', '/');
  if (path === undefined) return undefined;
  const isImport = placed.kind === 'import';
  const parent = all.find(({ session }) =>
    isImport ? path.endsWith(`_${session.id}.jsonl`) : path === session.transcript,
  );
  return parent?.transcript ?? (isImport ? join(dirname(placed.transcript), basename(path)) : undefined);
}

function relocate({ draft }: PlaceOrder, placed: Placed, all: Placed[]): void {
  if (placed.kind === 'import' && placed.onto)
    return appendTurns(draft, placed, { files: transcriptsOf(placed), keyOf, hasHeader: true });
  bringTranscript(draft, placed, (before) => {
    const parent = parentOf(before, placed, all);
    const own = setJson(setJson(before, ['cwd'], placed.cwd), ['id'], placed.id);
    const after = parent === undefined ? own : setJson(own, ['parentSession'], parent);
    if (Buffer.byteLength(after) > LONGEST_HEADER)
      draft.note(
        `\`pi -c\` passes over ${placed.transcript}, whose header is over ${LONGEST_HEADER} bytes. \`rootbound resume\` opens it.`,
      );
    return after;
  });
}

export const relocation: Relocation = {
  transcriptFor: (order, placement) =>
    (placement.kind === 'import' && placement.onto?.transcript) ||
    join(folderFor(storeOf(order), placement.cwd), nameOf(placement)),
  isIdTaken(order, placement) {
    const [names, own] = [namesIn(folderFor(storeOf(order), placement.cwd)), nameOf(placement)];
    return names.some((name) => name === own || name.endsWith(`_${placement.id}.jsonl`));
  },
  copyId: derivedId,
  relocate(order, placements) {
    for (const placed of placements) relocate(order, placed, placements);
  },
  pack: (_, { transcript }) => [{ name: TRANSCRIPT, path: transcript, isLog: true }],
  turns: (_, { transcript }) => turnsIn(transcript, keyOf),
};
