// The client changes an answer's rows until the answer ends, and an import only ever adds rows.
import { parseLine } from '../../../formats/json.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { Row } from './rows.ts';

/** Oldest first. One that never ended was cut off by a kill, or is being written. */
const answersIn = (rows: Row[]): { id: unknown; hasEnded: boolean }[] =>
  rows
    .filter(({ table }) => table === 'message')
    .sort((a, b) => Number(a.values.time_created) - Number(b.values.time_created))
    .flatMap(({ values: { id, data } }) => {
      const { role, time } = parseLine(String(data)) ?? {};
      return role === 'assistant' ? [{ id, hasEnded: recordField(time).completed !== undefined }] : [];
    });

function without(rows: Row[], answers: ReturnType<typeof answersIn>): Row[] {
  const open = new Set(answers.filter(({ hasEnded }) => !hasEnded).map(({ id }) => id));
  return rows.filter(({ values }) => !open.has(values.id) && !open.has(values.message_id));
}

/** Like a transcript up to its last whole line. */
export const withoutOpenAnswer = (rows: Row[]): Row[] => without(rows, answersIn(rows).slice(-1));

export const withoutUnfinishedAnswers = (rows: Row[]): Row[] => without(rows, answersIn(rows));
