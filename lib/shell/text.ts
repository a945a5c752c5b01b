// Text of which only some is known. Two private-use characters stand for the rest, so it survives being
// joined, split and parsed again by a nested shell.

/** Any text at all, such as the value of a variable that the command did not set. */
export const UNKNOWN = '\uE000';
/** The relative path of some file that exists, such as one that `git ls-files` prints. */
export const SOME_FILE = '\uE001';

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN) && !text.includes(SOME_FILE);

export const displayText = (text: string): string => text.replace(/[\uE000\uE001]+/g, '*');

/** A program's input or output. It is worked out only if something reads it. */
export interface Stream {
  (): string;
  /** The real path of the file that it is, for a program that has to read it. */
  file?: string | undefined;
}

export const unknownStream: Stream = () => UNKNOWN;

export const fileStream = (file: string | undefined): Stream => Object.assign(() => UNKNOWN, { file });

export const linesOf = (text: string): string[] => text.split(/[\n\0]/).filter((line) => line !== '');

/** A table's own entry: a program may be called `constructor`. */
export const entryOf = <T>(table: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

/** A table in which one key may hold several names, separated by spaces. */
export const byName = <T>(table: Record<string, T>): Record<string, T> =>
  Object.fromEntries(
    Object.entries(table).flatMap(([names, entry]) => names.split(' ').map((name) => [name, entry])),
  );
