// In `.git/hooks`, rootbound's block goes into the scripts that are there. They are not moved or renamed, so
// whatever one works out from its own path still holds.
import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from '../../system/files.ts';
import { canHoldBlock, GIT_HOOKS, removeBlock, writeHook } from './block.ts';
import { blockInScript } from './calls.ts';
import { defaultHooksFolder, ownsHooksFolder } from './folders.ts';

/** Another hook may source this one or link to it. A hook manager may add a suffix to its name, and still run it. */
const calledAs = (hook: string): string => `case $0 in */${hook} | */${hook}.*) ;; *) false ;; esac`;

export const canJoinPlain = (commonDir: string): boolean =>
  ownsHooksFolder(commonDir) &&
  GIT_HOOKS.every((hook) => canHoldBlock(join(defaultHooksFolder(commonDir), hook)));

/** The hook that a file is, or was before a hook manager added a suffix to its name. */
export const hookOf = (file: string): string => basename(file).split('.')[0] ?? '';

export const joinPlainFile = (file: string): boolean =>
  writeHook(file, blockInScript(hookOf(file), '${0%/*}/rootbound/git-hook', calledAs(hookOf(file))));

export const joinPlain = (commonDir: string): boolean =>
  GIT_HOOKS.map((hook) => joinPlainFile(join(defaultHooksFolder(commonDir), hook))).includes(true);

/** The files that may hold a block, also under a name that a hook manager gave them. */
export const plainHookFiles = (commonDir: string): string[] =>
  (ownsHooksFolder(commonDir) ? namesIn(defaultHooksFolder(commonDir)) : [])
    .filter((name) => GIT_HOOKS.includes(hookOf(name)) && !name.endsWith('.sample'))
    .map((name) => join(defaultHooksFolder(commonDir), name))
    .filter((file) => lstatSync(file).isFile());

export const leavePlain = (commonDir: string): boolean =>
  plainHookFiles(commonDir).map(removeBlock).includes(true);
