// Readers for fields of transcript lines, which can hold anything.
import { type Line, linesBackward, pickFrom, withOpenFile } from '../formats/json-lines.ts';
import { isRecord } from '../formats/json.ts';
import { describeError, unlessMissing } from '../system/refusal.ts';
import type { Session } from './sessions.ts';

export const textField = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const pathField = (value: unknown): string | undefined =>
  typeof value === 'string' && value.startsWith('/') && !value.includes('\0') ? value : undefined;

export const recordField = (value: unknown): Line => (isRecord(value) ? value : {});

/** What a person typed in a message. Clients add blocks of their own, which start with a tag. */
export function typedText(content: unknown): string | undefined {
  const texts = Array.isArray(content) ? content.map((block) => recordField(block).text) : [content];
  return texts.map(textField).find((text) => text !== undefined && !/^(<[\w-]+[ >]|# AGENTS\.md)/.test(text));
}

/** Copied through bytes, because a slice would keep the whole of a huge prompt in memory. */
export const asTitle = (text: string | undefined): string | undefined =>
  text && Buffer.from(text.slice(0, 200).replace(/\s+/g, ' ').trim()).toString();

/** Finds the last prompt before a moment, in any format whose lines have a `timestamp`. */
export const promptFinder =
  (promptOf: (line: Line) => string | undefined) =>
  ({ transcript }: Session, timeMs: number): string | undefined =>
    withOpenFile(transcript, (file) =>
      pickFrom(linesBackward(file, '"user"'), (line) =>
        Date.parse(textField(line.timestamp) ?? '') > timeMs ? undefined : promptOf(line),
      ),
    );

/** Reads one session of a scan. A file that cannot be read never ends the scan for the others. */
export function readSession(
  known: Pick<Session, 'agent' | 'id' | 'transcript'>,
  read: () => Partial<Session>,
): Session[] {
  const blank = { ...known, cwd: undefined, modifiedMs: 0 };
  try {
    return unlessMissing(() => [{ ...blank, ...read() }]) ?? [];
  } catch (error) {
    return [{ ...blank, unreadable: describeError(error) }];
  }
}
