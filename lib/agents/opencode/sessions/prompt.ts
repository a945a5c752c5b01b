import { typedText } from '../../shared/transcripts/fields.ts';

/** `opencode run` puts quotes around an argument that has a space. */
const unquoted = (text: string): string =>
  /^"((?:[^"\\]|\\[^])* (?:[^"\\]|\\[^])*)"$/
    .exec(text.length < 2000 ? text : '')?.[1]
    ?.replaceAll('\\"', '"') ?? text;

export const promptIn = (text: unknown): string | undefined => typedText(text, unquoted);
