// The command that a refused one stands for. None is better than one that does something else, or loses work.
import { resolve } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { branchOf } from '../checkout/project.ts';
import { contains, repath } from '../paths/containment.ts';
import type { Effect, GitChange } from '../shell/effects.ts';
import { isKnown } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { isFolder } from '../system/files.ts';
import { printable, shellCommand, shellWord } from '../system/text.ts';
import type { Change, CheckoutChange, TracedCommand } from './call.ts';
import { isFileChange, removesCheckout } from './changes.ts';
import { holdsUnsavedFiles } from './checkout-state.ts';

export interface RefusedCommand extends CheckoutChange {
  command: TracedCommand;
  own: Checkout;
  /** All that it does to `checkout`, of which `effect` is the first that is forbidden. */
  there: Effect[];
}

const MAX_SUGGESTED = 400;

/** Only these mean the same in any checkout, and lose nothing. A reset of main is no wish to reset the worktree. */
const MOVABLE_GIT = /^(add|stage|commit(?!.* --amend\b)|mv|(checkout|switch) (-q )?(-b|-c|--create))( |$)/;

/** The words after `git` of each git command that is run. */
const gitRuns = ({ trace }: TracedCommand): string[][] =>
  trace?.runs.flatMap(({ words: [program, ...words] }) => (program === 'git' ? [words] : [])) ?? [];

/** Moved to the worktree, it would tag another commit, or push a branch that lacks the work. */
const publishesOther = ({ command, checkout }: RefusedCommand): boolean =>
  gitRuns(command).some(
    (words) =>
      words.includes('tag') ||
      (words.includes('push') && words.some((word) => word.split(':').includes(branchOf(checkout) ?? ''))),
  );

const pushes = (words: string[]): boolean => words.includes('push') && !words.includes('stash');

const isLanding = (effect: Effect): effect is Effect & GitChange =>
  effect.kind === 'git' && effect.action.type === 'land';

/** What `--autostash` does in the same way: stash, one merge or pull that commits, and perhaps bring the stash back. */
const AROUND_LANDING = /^stash( push| save)?,(merge|pull)(,stash (pop|apply))?$/;
const STOPS_EARLY = /^--(squash|no-commit|abort|continue|quit)$/;

function stepOf(effect: Effect): string {
  const [verb, second = ''] = effect.kind === 'git' ? effect.words : [];
  return verb === 'stash' && /^[a-z]/.test(second) ? `${verb} ${second}` : (verb ?? '');
}

/** `--autostash` leaves the stash entries of others alone. It is no stand-in for a command that does more. */
function landingAlone({ command, there, checkout }: RefusedCommand): string[] | undefined {
  const { shared = [] } = command.trace ?? {};
  const [verb = '', ...rest] = there.find(isLanding)?.words ?? [];
  const isAll =
    !gitRuns(command).some(pushes) &&
    command
      .changesOf(command.text)
      .every((change) => !change.checkout || change.checkout.path === checkout.path) &&
    shared.every(({ action }) => action.type !== 'stash' || /^(push|pop|apply)$/.test(action.verb));
  return isAll &&
    AROUND_LANDING.test([...new Set(there)].map(stepOf).join()) &&
    !rest.some((word) => STOPS_EARLY.test(word))
    ? ['git', '-C', checkout.path, verb, '--autostash', ...rest]
    : undefined;
}

/** For a command that sets the other checkout's branch to the session's own. */
function fastForward({ own, checkout }: RefusedCommand, { words, folder }: GitChange): string[] | undefined {
  const [ours, theirs] = [branchOf(own), branchOf(checkout)];
  const last = words.at(-1) ?? '';
  const [source] = last.split(':');
  const isHead =
    (source === 'HEAD' || (last === theirs && /^(checkout|switch)$/.test(words[0] ?? ''))) &&
    contains(own.path, folder);
  return ours !== undefined &&
    (isHead || source === ours) &&
    !words.some((word) => /^(-[mMd]|--move)$/.test(word))
    ? ['git', '-C', checkout.path, 'merge', '--ff-only', ours]
    : undefined;
}

/** The words of a command as they were typed, without their quotes. It is enough for advice. */
export const roughWords = (text: string): string[] =>
  (text.match(/"[^"]*"|'[^']*'|(?:\\.|[^\s;&|<>()'"])+/g) ?? []).map((word) =>
    word.replace(/["'\\]|^\w+=/g, ''),
  );

/** Whether it names the worktree's file of the same name too, as a copy from there does. */
export function readsOwnTwin({ command, own, effect, checkout }: RefusedCommand): boolean {
  if (!isFileChange(effect)) return false;
  const twin = repath(effect.path, checkout.path, own.path);
  const pathsIn = (text: string, folder: string): string[] =>
    roughWords(text)
      .filter((word) => word !== effect.typed)
      .map((word) => resolve(folder, word));
  const isSource = (path: string): boolean => contains(own.path, path) && contains(path, twin);
  const words = command.trace?.runs.flatMap((run) => run.words.map((word) => resolve(run.cwd, word))) ?? [];
  return (
    [...words, ...pathsIn(command.text, command.folder)].includes(twin) ||
    pathsIn(effect.part, effect.cwd).some(isSource)
  );
}

/** Replaces a checkout's path where the text names it, but not where it is the start of the worktree's. */
function withOwnPath(text: string, other: string, own: string): string | undefined {
  const added = contains(other, own) ? own.slice(other.length) : own;
  if (shellWord(added) !== added) return undefined;
  const [first = '', ...rest] = text.split(other);
  const namesOther = (after: string): boolean =>
    !/^[\w.-]/.test(after) && !contains(own, other + after.replace(/[\s'";&|)][^]*/, ''));
  return first + rest.map((after) => (namesOther(after) ? own : other) + after).join('');
}

function candidates({ command, own, effect, checkout }: RefusedCommand): (string | undefined)[] {
  const { text, folder: start, trace } = command;
  const home = (path: string): string =>
    contains(own.path, path) ? path : repath(path, checkout.path, own.path);
  const whole = withOwnPath(text, checkout.path, own.path);
  const fromOwn = contains(own.path, start) ? undefined : `cd ${shellWord(home(start))} && ${whole ?? text}`;
  // One part of a longer command would run without its input, or without what was to come before it.
  const isAlone = trace?.runs.filter(({ words }) => words[0] !== 'cd').length === 1 && !/[$`]|<</.test(text);
  if (!isAlone) return [whole, fromOwn];
  if (effect.kind === 'git')
    return [whole, fromOwn, shellCommand(['git', '-C', home(effect.folder), ...effect.words])];
  const moved =
    effect.cwd !== start && isFolder(home(effect.cwd))
      ? `cd ${shellWord(home(effect.cwd))} && ${effect.part}`
      : undefined;
  const retyped =
    isFileChange(effect) && effect.cwd === start && effect.part.endsWith(` ${effect.typed}`)
      ? effect.part.slice(0, -effect.typed.length) + shellWord(home(effect.path))
      : undefined;
  return [whole, fromOwn, moved, retyped];
}

/** Whether these changes do in the worktree what was refused elsewhere, and nothing worse. */
async function doesTheSame(
  root: Root,
  { own, effect: refused, checkout }: RefusedCommand,
  changes: Change[],
): Promise<boolean> {
  const inProject = changes.filter((change) => change.checkout?.commonDir === own.commonDir);
  if (inProject.some((change) => change.checkout?.path !== own.path || removesCheckout(change))) return false;
  const effects = inProject.map(({ effect }) => effect);
  if (effects.some((effect) => effect.kind === 'git' && !MOVABLE_GIT.test(effect.words.join(' '))))
    return false;
  const files = effects.filter(isFileChange);
  const isThere =
    refused.kind === 'git'
      ? effects.some(({ kind }) => kind === 'git')
      : files.some(({ path }) => path === repath(refused.path, checkout.path, own.path));
  const atRisk = files
    .filter(({ discards, kind }) => discards || kind === 'fill-folder')
    .map(({ path }) => path);
  return isThere && atRisk.every(isKnown) && !(await holdsUnsavedFiles(root, own, atRisk));
}

async function sameInWorktree(root: Root, refused: RefusedCommand): Promise<string | undefined> {
  if (readsOwnTwin(refused) || publishesOther(refused)) return undefined;
  for (const text of candidates(refused)) {
    const isFit =
      text !== undefined &&
      text.length <= MAX_SUGGESTED &&
      isKnown(text) &&
      text.split('\n').every((line) => printable(line) === line);
    if (isFit && (await doesTheSame(root, refused, refused.command.changesOf(text)))) return text;
  }
  return undefined;
}

export const landsWork = ({ there }: RefusedCommand): boolean => there.some(isLanding);

export async function meantCommand(root: Root, refused: RefusedCommand): Promise<string | undefined> {
  const { effect, checkout } = refused;
  const asText = (words: string[] | undefined): string | undefined =>
    words?.every(isKnown) ? shellCommand(words) : undefined;
  if (landsWork(refused)) return asText(landingAlone(refused));
  if (effect.kind === 'git' && effect.action.type === 'move-branch')
    return asText(fastForward(refused, effect));
  if (!removesCheckout(refused)) return sameInWorktree(root, refused);
  const isWorktree = effect.kind === 'delete' && effect.path === checkout.path && checkout.kind === 'linked';
  return isWorktree ? asText(['git', 'worktree', 'remove', checkout.path]) : undefined;
}
