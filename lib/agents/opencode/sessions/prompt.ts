import type { Line } from '../../../formats/json-lines.ts';
import { typedText } from '../../shared/transcripts/fields.ts';

/** `opencode run` puts quotes around an argument that has a space. */
const unquoted = (text: string): string =>
  /^"((?:[^"\\]|\\[^])* (?:[^"\\]|\\[^])*)"$/
    .exec(text.length < 2000 ? text : '')?.[1]
    ?.replaceAll('\\"', '"') ?? text;

/** A command is stored as the text that it stands for. These find the arguments in those that are built in. */
const INIT =
  /^Create or update `AGENTS\.md` for this repository\.\n[^]*?\(honor these\):\n([^]*?)\n\n## How to investigate\n[^]*/;
const REVIEW = /^Input: ([^]*?)\n\n---$/m;

export const promptIn = (text: unknown): string | undefined =>
  typedText(text, (block) => unquoted(block).replace(INIT, (_, given: string) => `/init ${given}`.trim()));

/** What was typed to run a command in a subagent. */
export const commandIn = ({ command, prompt }: Line): string | undefined =>
  typeof command === 'string'
    ? `/${command} ${(command === 'review' && REVIEW.exec(String(prompt))?.[1]) || ''}`.trim()
    : undefined;
