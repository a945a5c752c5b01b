import { homedir } from 'node:os';
import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { printable } from '../system/text.ts';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

export const columns = (stream: NodeJS.WriteStream = process.stdout): number => stream.columns || 80;

export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && !process.env.NO_COLOR && stream.hasColors() ? styleText(style, text) : text;
}

/** Text from outside, with its line breaks kept and every other control character written out. */
const safe = (text: string): string => text.split('\n').map(printable).join('\n');

/** Measuring any other text loads Unicode's tables. */
const fits = (line: string, width: number): boolean => line.length <= width && /^[ -~]*$/.test(line);

/** Prose folded to a width. A long path is never broken, and neither is a command to paste. */
export const fold = (text: string, width: number): string =>
  safe(text)
    .split('\n')
    .map((line) => (/^(Next: | {2})/.test(line) || fits(line, width) ? line : wrapAnsi(line, width)))
    .join('\n');

/** Prints a result. Lines that start with two spaces or `Next: ` are not folded. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? fold(text, columns()) : safe(text)}\n`);
}

/** Prints an item of a list, with a hanging indent on a terminal. */
export function printBullet(text: string): void {
  const shown = process.stdout.isTTY ? fold(text, columns() - 2).replaceAll('\n', '\n  ') : safe(text);
  process.stdout.write(`- ${shown}\n`);
}

/** Prints an indented line that is full of paths. A terminal gets them shortened and folded, a pipe whole. */
export function printItem(text: string): void {
  if (!process.stdout.isTTY) return print(`  ${printable(text)}`);
  const short = printable(text)
    .replaceAll(` ${homedir()}/`, ' ~/')
    .replace(/\b([\da-f]{8})(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g, '$1…');
  const lines = short.length <= columns() - 2 ? short : short.replace(' -> ', '\n-> ');
  print(`  ${wrapAnsi(lines, columns() - 4, { hard: true }).replaceAll('\n', '\n    ')}`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

function printLabelled(label: string, style: Style, text: string): void {
  const { stderr } = process;
  const whole = `${label} ${text}`;
  const shown = stderr.isTTY ? fold(whole, columns(stderr)) : safe(whole);
  stderr.write(`${styled(style, label, stderr)}${shown.slice(label.length)}\n`);
}

export const printWarning = (text: string): void => printLabelled('warning:', 'yellow', text);

export const printError = (text: string): void => printLabelled('rootbound:', 'red', text);

/** Something that the user should know, but that is not the command's result. */
export const printNotice = (text: string): void => printLabelled('rootbound:', 'dim', text);
