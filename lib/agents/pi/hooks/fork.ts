import { type OpenFile, readFirstLine } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { textField } from '../../shared/transcripts/fields.ts';

/** A fork names its parent by a path, so it is the parent's own transcript that is read. */
export const parentOfFork = (parent: OpenFile): string | undefined =>
  textField(parseLine(readFirstLine(parent) ?? '')?.id);
