import { type OpenFile, readFirstLine } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { recordField } from '../../shared/transcripts/fields.ts';

export function parentOfFork(rollout: OpenFile): string | undefined {
  const id = recordField(parseLine(readFirstLine(rollout) ?? '')?.payload).forked_from_id;
  return typeof id === 'string' ? id : undefined;
}
