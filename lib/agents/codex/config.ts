import { parse } from 'smol-toml';
import type { Line } from '../../formats/json-lines.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { describeError, Refusal } from '../../system/refusal.ts';

/** What an administrator requires. */
export const REQUIREMENTS_FILE = '/etc/codex/requirements.toml';

export function readConfig(file: string): Line {
  const text = readText(file, LIMITS.dataFile) ?? '';
  try {
    return parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    // The rest of the message quotes the file, which can hold credentials.
    throw new Refusal(`${file} is not valid TOML: ${describeError(error).split('\n')[0]}`);
  }
}
