import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setJson } from '../../../formats/json-edit.ts';
import { readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { removeEmptyFolder } from '../../../writes/folder.ts';
import { rehead } from '../../../writes/rehead.ts';
import { derivedId } from '../../shared/transcripts/derived-id.ts';
import { pathField } from '../../shared/transcripts/fields.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { folderFor, piStore } from './store.ts';
import { carryPiTrust } from './trust.ts';

/** `pi -c` reads no more than this of a file to find its header. */
const LONGEST_HEADER = 512;

function destinations({
  root,
  shifts,
  sessions,
  draft,
}: CarryOrder): (CarriedSession & { keepOriginal: boolean })[] {
  const store = piStore(root);
  return sessions.flatMap((session) => {
    const shift = shiftOf(shifts, session.cwd);
    if (!shift) return [];
    const [cwd, keepOriginal] = [shiftedCwd(shifts, session.cwd), shift.mode !== 'move'];
    const folder = folderFor(store, cwd);
    // Two sessions with one id cannot lie in one folder.
    const id =
      keepOriginal && folder === dirname(session.transcript) ? derivedId(session.id, cwd) : session.id;
    const name = basename(session.transcript);
    const transcript = join(
      folder,
      name.includes(session.id) || id === session.id ? name.replace(session.id, id) : `${id}_${name}`,
    );
    if (transcript === session.transcript || !draft.isTaken(transcript))
      return [{ before: session, id, transcript, cwd, keepOriginal }];
    if (!keepOriginal) draft.note(`Left in place: ${session.transcript}. ${transcript} exists already.`);
    return [];
  });
}

/** pi takes a session's folder from its first line and from nowhere else, so that line has to change. */
export function carryPi(order: CarryOrder): CarriedSession[] {
  const { draft } = order;
  const carried = destinations(order);
  const newPaths = new Map(carried.map(({ before, transcript }) => [before.transcript, transcript]));
  for (const { before: session, id, transcript: to, cwd, keepOriginal } of carried) {
    const before = withOpenFile(session.transcript, readFirstLine) ?? '';
    const parent = newPaths.get(pathField(parseLine(before)?.parentSession) ?? '');
    let after = setJson(setJson(before, ['cwd'], cwd), ['id'], id);
    if (parent !== undefined) after = setJson(after, ['parentSession'], parent);
    if (Buffer.byteLength(after) > LONGEST_HEADER) {
      draft.note(
        `\`pi -c\` passes over ${to}, whose header is over ${LONGEST_HEADER} bytes. \`rootbound resume\` opens it.`,
      );
    }
    if (keepOriginal) draft.ensureFolder(dirname(to));
    else draft.transfer(session.transcript, to, false);
    draft.add(rehead({ from: keepOriginal ? session.transcript : to, to, before, after }));
  }
  const left = carried
    .filter(({ keepOriginal }) => !keepOriginal)
    .map(({ before }) => dirname(before.transcript));
  for (const path of new Set(left)) draft.add(removeEmptyFolder({ path, mode: statSync(path).mode }));
  carryPiTrust(order);
  return carried;
}
