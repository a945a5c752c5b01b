import type { Line } from '../../../formats/json-lines.ts';
import { leadingElements, recordField, textOf, typedText } from '../../shared/transcripts/fields.ts';

/** pi puts each `@file` of its command line before the prompt. */
const ATTACHED_FILES = /^<file name="[^"\n]+">[^]*?<\/file>$\n?/gm;
const SKILL = leadingElements(/skill/);
/** What it did to each image follows the prompt. */
const IMAGE_NOTE = /\n{1,2}\[Image(?:: original | converted from | omitted: ).*\]$/gm;

export function promptOf(line: Line): string | undefined {
  const { role, content } = recordField(line.message);
  if (role !== 'user') return undefined;
  const text = typedText(content, (block) =>
    block.replace(ATTACHED_FILES, '').replace(SKILL, '').replace(IMAGE_NOTE, ''),
  );
  // pi stores `/skill:NAME` with the skill's text in its place.
  const [, skill] = /^<skill name="([^"]+)"/.exec(textOf(content)) ?? [];
  return skill ? `/skill:${skill} ${text ?? ''}`.trim() : text;
}
