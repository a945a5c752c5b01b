// Where `npm test` has installed the programs under test. None is ever taken from PATH.
import { createRequire } from 'node:module';
import { join } from 'node:path';

const tools = join(import.meta.dirname, '..', 'tools');

/** A file of a package in test/tools/package.json. */
export const toolPackage = (path = '') => join(tools, 'node_modules', path);

/** A program of test/tools/programs.txt, such as `git-lfs` or the newest `git`. */
export const toolProgram = (name: string) => join(tools, 'programs', 'bin', name);

export const rgPath: string = createRequire(join(tools, 'package.json'))('@vscode/ripgrep').rgPath;
