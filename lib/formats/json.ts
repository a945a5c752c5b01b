import { readText } from '../system/read.ts';
import { describeError, Refusal } from '../system/refusal.ts';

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
