// What the user typed, as against what Gemini CLI adds in the user's name.
import type { Line } from '../../../formats/json-lines.ts';
import { blocksOf, leadingElements, textOf, typedText } from '../../shared/transcripts/fields.ts';

const NOTICE =
  /^(User has manually exited Plan Mode\. |\[?System: (Potential loop detected|You (previously|successfully) |Please continue)|Please continue\.$|Here is (a summary of changes in )?the user's editor context|I ran the following shell command:\n```)/;
const ADDED = leadingElements(/(?:session|hook|loaded)_context|state_snapshot/);
const STEERING = /^User steering update:\n<user_input>\n([^]*)\n<\/user_input>\n[^]*/;
const ATTACHED_FILES = /^\s*--- Content from referenced (files|context) ---/;

/** With `@file` in a prompt, `content` has the file too, and `displayContent`, in newer versions, what was typed. */
export function promptOf({ type, content, displayContent = content }: Line): string | undefined {
  // A notice in mid-turn is stored with that turn's `displayContent`.
  if (type !== 'user' || (displayContent !== content && NOTICE.test(textOf(content)))) return undefined;
  const blocks = Array.isArray(displayContent) ? blocksOf(displayContent) : [{ text: displayContent }];
  const files = blocks.findIndex(({ text }) => typeof text === 'string' && ATTACHED_FILES.test(text));
  return typedText(files === -1 ? blocks : blocks.slice(0, files), (text) =>
    NOTICE.test(text)
      ? ''
      : text
          .replace(ADDED, '')
          .replace(STEERING, '$1')
          .replace(/\n--- Content from referenced files ---[^]*/, ''),
  );
}
