// Why a change to another checkout is refused: what does what, and the way on.
import { dirname } from 'node:path';
import { type Checkout, findOutermostCheckout } from '../checkout/checkout.ts';
import { contains, repath, typedPath } from '../paths/containment.ts';
import { displayText } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { realEntry, realPath } from '../system/files.ts';
import { printable, shellCommand } from '../system/text.ts';
import type { Call, CheckoutChange } from './call.ts';
import { isFileChange, removesCheckout } from './changes.ts';
import { landsWork, meantCommand, readsOwnTwin, type RefusedCommand, roughWords } from './meant-command.ts';

const MAX_QUOTED = 200;
/** git's options that name a folder come first. */
const MAX_WORDS = 8;

const FILE_VERBS = {
  write: 'writes',
  'make-folder': 'creates',
  'fill-folder': 'writes in',
  delete: 'deletes',
};

function opening(own: Checkout, { effect, checkout }: CheckoutChange): string {
  const path = isFileChange(effect) && contains(checkout.path, effect.path) ? effect.path : checkout.path;
  const kind = checkout.kind === 'main' ? 'the main checkout' : 'another worktree';
  const whose = path === checkout.path ? `is ${kind}` : `belongs to another checkout, ${checkout.path}`;
  return `This session works in the worktree ${own.path}, but ${displayText(path)} ${whose}.`;
}

const isGitRecord = ({ effect, checkout }: CheckoutChange): boolean =>
  isFileChange(effect) && contains(checkout.commonDir, effect.path);

function whatItDoes({ command }: Call, stray: CheckoutChange): string {
  const { effect } = stray;
  if (command?.trace?.installs.some(({ order }) => order === effect.order))
    return 'changes the packages in it';
  if (isFileChange(effect))
    return `${FILE_VERBS[effect.kind]} ${isGitRecord(stray) ? "git's record of it" : 'it'}`;
  const action = effect.kind === 'git' ? effect.action : undefined;
  if (action?.type === 'remove-worktree') return 'deletes it with its uncommitted work';
  if (action?.type === 'move-branch')
    return `${/ (checkout|switch) /.test(effect.part) ? 'takes' : 'changes'} the branch ${action.branch}, which is checked out there`;
  return action?.type === 'commit' ? 'commits there' : 'changes it';
}

/** The paths by which a change may have been named, with their links not followed. */
function typedPaths(root: Root, { command }: Call, { effect }: CheckoutChange): string[] {
  const home = root.env.HOME ?? '~';
  if (isFileChange(effect)) return [typedPath(effect.typed, effect.cwd, home)];
  // After `git -C`, the effect's own folder is a real path already.
  const starts = command?.trace?.runs.flatMap(({ words, cwd }) => (words[0] === 'git' ? cwd : [])) ?? [];
  const words = ['.', ...roughWords(effect.part).slice(0, MAX_WORDS)];
  return [...new Set([effect.cwd, ...starts])].flatMap((cwd) =>
    words.map((word) => typedPath(word, cwd, home)),
  );
}

/** The link in the worktree by which a path that seems to stay inside leads to the other checkout. */
function linkOut(own: Checkout, other: Checkout, paths: string[]): string | undefined {
  const holderOf = (path: string): string | undefined => findOutermostCheckout(path)?.path;
  for (let path of paths.filter((one) => holderOf(one) === other.path)) {
    for (; path !== dirname(path); path = dirname(path)) {
      if (holderOf(dirname(path)) === own.path && realEntry(path) !== realPath(path)) return realEntry(path);
    }
  }
  return undefined;
}

/** The worktree's file of the same name, unless that is the very way out, or git's own. */
function pathAdvice(own: Checkout, stray: CheckoutChange): string | undefined {
  const { effect, checkout } = stray;
  if (!isFileChange(effect) || effect.kind === 'delete' || isGitRecord(stray)) return undefined;
  const twin = repath(effect.path, checkout.path, own.path);
  return contains(own.path, realPath(twin)) ? `You probably meant ${displayText(twin)}` : undefined;
}

const lookAdvice = ({ checkout }: CheckoutChange): string =>
  `Leave it as it is, and tell the user what it needs. To see what is there: ${shellCommand(['git', '-C', checkout.path, 'status'])}`;

async function commandAdvice(root: Root, refused: RefusedCommand): Promise<string | undefined> {
  const meant = isGitRecord(refused) ? undefined : await meantCommand(root, refused).catch(() => undefined);
  if (meant !== undefined) return `You probably meant: ${meant}`;
  const appliesPatch = refused.effect.kind === 'git' && /^(apply|am)$/.test(refused.effect.words[0] ?? '');
  return landsWork(refused) || appliesPatch || (refused.effect.kind !== 'delete' && readsOwnTwin(refused))
    ? 'To land work there, commit it in the worktree, and run a merge, pull or cherry-pick by itself. With --autostash, a merge needs no stash.'
    : pathAdvice(refused.own, refused);
}

async function explain(root: Root, call: Call, own: Checkout, stray: CheckoutChange): Promise<string> {
  const { command, changes } = call;
  const link = linkOut(own, stray.checkout, typedPaths(root, call, stray));
  const there = changes.flatMap(({ effect, checkout }) =>
    checkout?.path === stray.checkout.path ? effect : [],
  );
  const advice = command
    ? await commandAdvice(root, { ...stray, command, own, there })
    : pathAdvice(own, stray);
  const { part } = stray.effect;
  const quoted = part.length > MAX_QUOTED ? `${part.slice(0, MAX_QUOTED)}...` : part;
  const ownCopy = link && !removesCheckout(stray) && 'For files of its own, replace that link with a copy.';
  return [
    opening(own, stray),
    command && `\`${printable(displayText(quoted.replace(/\s*\n\s*/g, ' ')))}\` ${whatItDoes(call, stray)}.`,
    link && `The path leads there through the symlink ${link}.`,
    advice ?? (ownCopy || lookAdvice(stray)),
  ]
    .filter(Boolean)
    .join(' ');
}

/** A refusal stands even if no advice can be worked out. */
export const describeStray = (
  root: Root,
  call: Call,
  own: Checkout,
  stray: CheckoutChange,
): Promise<string> =>
  explain(root, call, own, stray).catch(() => `${opening(own, stray)} ${lookAdvice(stray)}`);
