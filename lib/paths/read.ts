import { readFileSync, statSync } from 'node:fs';
import { describeSize } from './limits.ts';
import { describeError, Refusal, unlessMissing } from './refusal.ts';

/** A file's bytes, or undefined if it is missing. */
export function readBytes(file: string, limit: number): Buffer | undefined {
  const stats = unlessMissing(() => statSync(file, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Refusal(`${file} is not a regular file.`);
  if (stats.size > limit) throw new Refusal(`${file} is larger than the limit of ${describeSize(limit)}.`);
  return unlessMissing(() => readFileSync(file));
}

/** A file's text with any byte-order mark still in it, so that an edit can write it back. */
export function readText(file: string, limit: number): string | undefined {
  const bytes = readBytes(file, limit);
  try {
    return bytes && new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Refusal(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Node gives an offset into the trimmed text, or quotes several lines. People look for a line number. */
const describeSyntaxError = (error: unknown, text: string): string =>
  describeError(error)
    .replace(/\s+/g, ' ')
    .replace(/ in JSON at position (\d+).*$/, (_, offset: string) => {
      const end = text.length - text.trimStart().length + Number(offset);
      return ` on line ${text.slice(0, end).split('\n').length}.`;
    });

/** Parses the text of a file that holds one JSON object. An empty file counts as an empty object. */
export function parseJsonObject(text: string, file: string): Record<string, unknown> {
  let value: unknown;
  try {
    // trim() drops a byte-order mark too.
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new Refusal(`${file} is not valid JSON: ${describeSyntaxError(error, text)}`);
  }
  if (!isRecord(value)) throw new Refusal(`${file} does not hold a JSON object.`);
  return value;
}

export function readJsonObject(file: string, limit: number): Record<string, unknown> | undefined {
  const text = readText(file, limit);
  return text === undefined ? undefined : parseJsonObject(text, file);
}

/** One line of JSON Lines, or undefined if it is blank, torn or no object. */
export function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line.trim());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Refuses a stored format that a later release wrote, so that it is left untouched. */
export function refuseNewerVersion(version: unknown, known: number, file: string): void {
  if (typeof version === 'number' && version > known) {
    throw new Refusal(
      `${file} has format version ${version}, and this rootbound knows up to ${known}. Upgrade rootbound.`,
    );
  }
}
