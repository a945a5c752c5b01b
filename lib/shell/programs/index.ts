import { basename } from 'node:path';
import type { Program } from '../invocation.ts';
import { entryOf } from '../text.ts';
import { ARCHIVERS } from './archives.ts';
import { COPIERS } from './copies.ts';
import { find } from './find.ts';
import { FORMATTERS } from './formatters.ts';
import { gh, git } from './git.ts';
import { makeVenv, pip, projectManager, uv } from './python-packages.ts';
import { INTERPRETERS } from './inline-code.ts';
import { PACKAGE_MANAGERS } from './packages.ts';
import { READERS } from './readers.ts';
import { runExecutable, WRAPPERS } from './wrappers.ts';
import { WRITERS } from './writers.ts';

const KNOWN: Record<string, Program> = {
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
  poetry: projectManager,
  pdm: projectManager,
  venv: makeVenv,
  virtualenv: makeVenv,
};

/** Homebrew installs GNU's programs with a `g` before their names. */
const HOMEBREW = 'cp mv ln rm rmdir mkdir touch tee install chmod truncate dd find xargs env patch'.split(
  ' ',
);

export const PROGRAMS: Record<string, Program> = {
  ...KNOWN,
  ...Object.fromEntries(
    HOMEBREW.map((name): [string, Program] => [`g${name}`, (call) => call.run([name, ...call.args])]),
  ),
};

/** `python3.12` and `prettier@3` go by their plain names. */
const plainName = (typed: string): string =>
  basename(typed).replace(/(?<=^python|^pip)[\d.]+$|@[\w.^~-]*$/, '');

/** What is known of the program that a command names. */
export const programFor = (typed: string): Program => entryOf(PROGRAMS, plainName(typed)) ?? runExecutable;
