// rootbound's lines in a hook stand between two markers, so that they can be found and taken out again.
import { isUtf8 } from 'node:buffer';
import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { readGitFile } from '../../checkout/pointers.ts';
import { writeDurable } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { isExecutable } from '../launchers.ts';
import { isLfsHook, LFS_PADDING } from './lfs.ts';

export const GIT_HOOKS = [
  'post-checkout',
  'pre-commit',
  'prepare-commit-msg',
  'post-commit',
  'post-merge',
  'post-rewrite',
];

export const SHEBANG = '#!/bin/sh\n';
const SHELL_SHEBANG = /^#! ?\S*\/(env +(-S +)?)?(ba|da|k|z)?sh( +[-+]\w+| +pipefail)* *\n/;
const BLOCK = new RegExp(
  `^(${LFS_PADDING})?# >>> rootbound >>>\\r?\\n.*?^# <<< rootbound <<<(\\r?\\n|$)`,
  'ms',
);

export const blockIn = (file: string): string | undefined => BLOCK.exec(readGitFile(file) ?? '')?.[0];

export const hasBlock = (file: string): boolean => blockIn(file) !== undefined;

export const withoutBlock = (text: string): string => text.replace(BLOCK, '');

const marked = (lines: string): string => `# >>> rootbound >>>\n${lines}\n# <<< rootbound <<<\n`;

/** Puts the block first, because a hook may end in `exit` or `exec`. Only Git LFS's own lines stay before it. */
export function withBlock(text: string, lines: string): string {
  const rest = withoutBlock(text);
  if (!isLfsHook(rest)) return rest.replace(/^(#!.*\r?\n)?/, (shebang) => shebang + marked(lines));
  return rest + LFS_PADDING + marked(`rootbound_status=$?\n${lines}\n(exit $rootbound_status)`);
}

export const readScript = (file: string): string | undefined => readText(file, LIMITS.configFile);

/** What a hook holds besides the block. Undefined if that is nothing, or no text. */
export function ownLines(file: string): string | undefined {
  const rest = withoutBlock(`${readGitFile(file) ?? ''}\n`);
  return rest === SHEBANG || rest.trim() === '' ? undefined : rest;
}

export const holdsOnlyBlock = (file: string): boolean => hasBlock(file) && ownLines(file) === undefined;

/** Whether shell lines can go into a hook, with no effect on another file and without switching the hook on. */
export function canHoldBlock(file: string): boolean {
  if (!exists(file)) return true;
  const stats = lstatSync(file);
  if (!stats.isFile() || stats.size > LIMITS.configFile / 2) return false;
  if (!isExecutable(file)) return holdsOnlyBlock(file);
  if (stats.nlink > 1 && !hasBlock(file)) return false;
  const bytes = readFileSync(file);
  return isUtf8(bytes) && !bytes.includes(0) && SHELL_SHEBANG.test(bytes.toString());
}

/** Returns whether that changed anything. */
export function writeIfChanged(file: string, text: string, mode = 0o644): boolean {
  if (readScript(file) === text) return false;
  mkdirSync(dirname(file), { recursive: true });
  writeDurable(file, text, { mode });
  return true;
}

/** Adds or renews the block of a hook that git itself runs. Returns whether that changed anything. */
export function writeHook(file: string, lines: string, rest = readScript(file) ?? SHEBANG): boolean {
  const written = writeIfChanged(file, withBlock(rest, lines), 0o755);
  if (isExecutable(file)) return written;
  chmodSync(file, statSync(file).mode | 0o111);
  return true;
}

/** Takes the block out, and deletes a file that held nothing else. Returns whether there was one. */
export function removeBlock(file: string): boolean {
  if (!hasBlock(file)) return false;
  const rest = withoutBlock(readScript(file) ?? '');
  if (rest === '' || rest === SHEBANG) rmSync(file);
  else writeDurable(file, rest);
  return true;
}
