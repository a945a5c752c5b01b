import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setJson } from '../../../formats/json-edit.ts';
import { readFirstLine, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { namesIn } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import { rehead } from '../../../writes/rehead.ts';
import { textField } from '../../shared/transcripts/fields.ts';
import { placeFiles, TRANSCRIPT, transcriptOf } from '../../shared/transcripts/travel-files.ts';
import type { ImportOrder, Travel } from '../../contract/travel.ts';
import { appendTurns, digestOf, type TurnKey, turnsIn } from '../../shared/transcripts/turns.ts';
import { isHeader } from './scan.ts';
import { folderFor, piStore } from './store.ts';

const keyOf: TurnKey = (line) =>
  line.type === 'message' ? digestOf([line.id, line.timestamp, line.message]) : undefined;

const folderOf = ({ root }: ImportOrder, cwd: string): string => folderFor(piStore(root), cwd);

export const travel: Travel = {
  pack: (_, { transcript }) => [{ name: TRANSCRIPT, path: transcript, isLog: true }],
  turnsHere: (_, { transcript }) => turnsIn(transcript, keyOf),
  turnsArriving: (session) => turnsIn(transcriptOf(session).path, keyOf),
  isIdTaken: (order, id, cwd) => namesIn(folderOf(order, cwd)).some((name) => name.endsWith(`_${id}.jsonl`)),
  add(order, session, { id, cwd }) {
    const arriving = transcriptOf(session);
    const before = withOpenFile(arriving.path, readFirstLine) ?? '';
    const header = parseLine(before) ?? {};
    if (!isHeader(header))
      throw new Refusal(`The bundle's pi session ${session.id} does not start with a header.`);
    const started = (textField(header.timestamp) ?? new Date(session.modifiedMs).toISOString())
      .replace(/\W/g, '-')
      .slice(0, 40);
    const to = join(folderOf(order, cwd), `${started}_${id}.jsonl`);
    let after = setJson(setJson(before, ['cwd'], cwd), ['id'], id);
    const parent = textField(header.parentSession)?.replaceAll('\\', '/');
    if (parent !== undefined)
      after = setJson(after, ['parentSession'], join(folderOf(order, cwd), basename(parent)));
    placeFiles(order, [{ ...arriving, to, modifiedMs: session.modifiedMs }]);
    if (after !== before)
      order.draft.add(rehead({ from: to, to, before, after, size: statSync(arriving.path).size }));
    return to;
  },
  extend(order, session, _, { transcript }) {
    const { modifiedMs } = session;
    appendTurns(order, {
      local: transcript,
      file: transcript,
      arriving: transcriptOf(session).path,
      modifiedMs,
      keyOf,
      hasHeader: true,
    });
    return transcript;
  },
};
