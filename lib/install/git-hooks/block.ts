// rootbound's lines in a hook stand between two markers, so that they can be found and taken out again.
import { chmodSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { readGitFile } from '../../checkout/pointers.ts';
import { writeDurable } from '../../system/durable.ts';
import { LIMITS } from '../../system/limits.ts';
import { readText } from '../../system/read.ts';
import { isExecutable } from '../launchers.ts';

export const GIT_HOOKS = [
  'post-checkout',
  'pre-commit',
  'prepare-commit-msg',
  'post-commit',
  'post-merge',
  'post-rewrite',
];

export const SHEBANG = '#!/bin/sh\n';
const BLOCK = /^# >>> rootbound >>>\r?\n.*?^# <<< rootbound <<<(\r?\n|$)/ms;

export const hasBlock = (file: string): boolean => BLOCK.test(readGitFile(file) ?? '');

export const withoutBlock = (text: string): string => text.replace(BLOCK, '');

/** Puts the block first, because a hook may end in `exit` or `exec`. */
export function withBlock(text: string, lines: string): string {
  const block = `# >>> rootbound >>>\n${lines}\n# <<< rootbound <<<\n`;
  return withoutBlock(text).replace(/^(#!.*\r?\n)?/, (shebang) => shebang + block);
}

export const readScript = (file: string): string | undefined => readText(file, LIMITS.configFile);

/** Returns whether that changed anything. */
export function writeIfChanged(file: string, text: string, mode = 0o644): boolean {
  if (readScript(file) === text) return false;
  mkdirSync(dirname(file), { recursive: true });
  writeDurable(file, text, { mode });
  return true;
}

/** Adds or renews the block of a hook that git itself runs. Returns whether that changed anything. */
export function writeHook(file: string, lines: string): boolean {
  const written = writeIfChanged(file, withBlock(readScript(file) ?? SHEBANG, lines), 0o755);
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
