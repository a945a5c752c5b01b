import { homedir } from 'node:os';
import type { ArgumentsCamelCase, Argv } from 'yargs';
import { typedPath } from '../paths/containment.ts';
import { openRoot, type Root } from '../store/root.ts';
import { exists, isFolder, realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { currentFolder } from './current-folder.ts';

export interface GlobalOptions {
  C: string | undefined;
  root: string | undefined;
}

/** What every command starts from. */
export interface Context {
  root: Root;
  /** The real folder named by -C, else the current one. */
  readonly cwd: string;
  /** A path as the user typed it, in absolute form. */
  path(typed: string): string;
  /** The words after `--`, as typed. */
  rest: string[];
}

interface CommandDefinition<Options> {
  /** In yargs' syntax, such as `mv <old> <new>`. */
  usage: string;
  summary: string;
  /** Pairs of the words after `rootbound` and what they do. */
  examples: [[string, string], ...[string, string][]];
  options(yargs: Argv<GlobalOptions>): Argv<Options>;
  /** Returns the exit status, if it is not 0. */
  run(options: ArgumentsCamelCase<Options>, context: Context): number | void | Promise<number | void>;
}

export type Command = (yargs: Argv<GlobalOptions>) => void;

/** Wrong usage, which exits with 2. */
export class UsageError extends Error {}

export const jsonOption = { type: 'boolean', describe: 'Print one JSON value' } as const;

function absolutePath(typed: string, base: () => string): string {
  if (typed === '') throw new UsageError('A path cannot be empty.');
  return typedPath(typed, /^(\/|~$|~\/)/.test(typed) ? '/' : base(), homedir());
}

function workingFolder(typed = '.'): string {
  const folder = realPath(absolutePath(typed, currentFolder));
  if (!isFolder(folder)) throw new Refusal(`-C names ${folder}, which is not a folder.`);
  return folder;
}

function contextOf(options: GlobalOptions & { '--'?: unknown }): Context {
  // Worked out on first use, so that a command which needs no folder works from a deleted one.
  let cwd = options.C === undefined ? undefined : workingFolder(options.C);
  const folder = (): string => (cwd ??= workingFolder());
  const path = (typed: string): string => absolutePath(typed, folder);
  const root = openRoot({
    env: { ...process.env, HOME: homedir() },
    path: options.root === undefined ? undefined : path(options.root),
  });
  if (exists(root.path) && !isFolder(root.path)) throw new Refusal(`The root ${root.path} is not a folder.`);
  return {
    root,
    get cwd() {
      return folder();
    },
    path,
    rest: Array.isArray(options['--']) ? options['--'].map(String) : [],
  };
}

/** For the end of a help text. yargs' own examples get half the width, and would fold a command. */
export const examplesText = (examples: [string, string][]): string =>
  ['Examples:', ...examples.flatMap(([words, meaning]) => [`  # ${meaning}`, `  rootbound ${words}`])].join(
    '\n',
  );

export function defineCommand<Options extends GlobalOptions>(
  definition: CommandDefinition<Options>,
): Command {
  return (yargs) =>
    yargs.command(
      definition.usage,
      definition.summary,
      (builder) => definition.options(builder.epilogue(examplesText(definition.examples))),
      async (options) => {
        process.exitCode = (await definition.run(options, contextOf(options as GlobalOptions))) ?? 0;
      },
    );
}
