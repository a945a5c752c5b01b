import { readFileSync, statSync } from 'node:fs';
import { describeSize } from './limits.ts';
import { Refusal, unlessMissing } from './refusal.ts';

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
