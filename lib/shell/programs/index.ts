import { basename } from 'node:path';
import type { Program } from '../invocation.ts';
import { entryOf } from '../text.ts';
import { ARCHIVERS } from './archives.ts';
import { COPIERS } from './copies.ts';
import { find } from './find.ts';
import { FORMATTERS } from './formatters.ts';
import { gh, git } from './git.ts';
import { pip, uv } from './python-packages.ts';
import { INTERPRETERS } from './inline-code.ts';
import { PACKAGE_MANAGERS } from './packages.ts';
import { READERS } from './readers.ts';
import { runExecutable, WRAPPERS } from './wrappers.ts';
import { WRITERS } from './writers.ts';

export const PROGRAMS: Record<string, Program> = {
  ...Object.fromEntries(READERS.map((name) => [name, () => {}])),
  ...WRITERS,
  ...FORMATTERS,
  ...COPIERS,
  ...ARCHIVERS,
  ...WRAPPERS,
  ...INTERPRETERS,
  ...PACKAGE_MANAGERS,
  find,
  git,
  gh,
  pip,
  uv,
  poetry: uv,
};

/** What is known of the program that a command names. `python3.12` and `prettier@3` go by their plain names. */
export const programFor = (typed: string): Program =>
  entryOf(PROGRAMS, basename(typed).replace(/(?<=^python|^pip)[\d.]+$|@[\w.^~-]*$/, '')) ?? runExecutable;
