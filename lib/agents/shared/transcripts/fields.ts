// Readers for fields of transcript lines, which can hold anything.
import type { Line } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import { portablePath } from '../../../paths/windows.ts';
import { describeError, unlessMissing } from '../../../system/refusal.ts';
import type { Session } from '../../contract/sessions.ts';

export const textField = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export function pathField(value: unknown): string | undefined {
  const path = typeof value === 'string' ? portablePath(value) : '';
  return path.startsWith('/') && !path.includes('\0') ? path : undefined;
}

export const recordField = (value: unknown): Line => (isRecord(value) ? value : {});

export const blocksOf = (content: unknown): Line[] =>
  Array.isArray(content) ? content.map(recordField) : [];

const textsIn = (content: unknown): string[] =>
  (Array.isArray(content) ? blocksOf(content).map(({ text }) => text) : [content]).flatMap(
    (text) => textField(text) ?? [],
  );

/** The text of a message's content, which is a string or a list of blocks. */
export const textOf = (content: unknown): string => textsIn(content).join('\n');

/** The elements at the start of a text whose names match `names`. A person writes elements too, so each client lists its own. */
export const leadingElements = (names: RegExp): RegExp =>
  new RegExp(String.raw`^(?:\s*<(${names.source})[ >][^]*?</\1>)+\s*`);

const ADDED_IN_ANY_CLIENT =
  /^(?:\s*<(system-reminder|handed-over-session)>[^]*?<\/\1>)+\s*|\s{0,2}(?<!`)<(system-reminder|handed-over-session)>[^]*?<\/\2>/g;

/** What a person typed in a message. `withoutOwn` takes out of a block what only one client adds. */
export const typedText = (content: unknown, withoutOwn: (text: string) => string): string | undefined =>
  textField(
    textsIn(content)
      .map((text) => withoutOwn(text).replace(ADDED_IN_ANY_CLIENT, ''))
      .filter((text) => text.trim() !== '')
      .join('\n'),
  );

/** Copied through bytes, because a slice would keep the whole of a huge prompt in memory. */
export const asTitle = (text: string | undefined): string | undefined =>
  text && Buffer.from(text.slice(0, 200).replace(/\s+/g, ' ').trim()).toString();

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
