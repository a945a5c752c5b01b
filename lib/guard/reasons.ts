// Why a change to another checkout is refused: what does what, and the way on.
import { dirname, resolve } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { contains, repath } from '../paths/containment.ts';
import { displayText } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { printable, shellCommand } from '../system/text.ts';
import type { Call, CheckoutChange } from './call.ts';
import { isFileChange, removesCheckout } from './changes.ts';
import { landsWork, meantCommand, readsOwnTwin, type RefusedCommand } from './meant-command.ts';

const MAX_QUOTED = 200;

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

function whatItDoes(stray: CheckoutChange): string {
  const { effect } = stray;
  if (isFileChange(effect))
    return `${FILE_VERBS[effect.kind]} ${isGitRecord(stray) ? "git's record of it" : 'it'}`;
  const action = effect.kind === 'git' ? effect.action : undefined;
  if (action?.type === 'remove-worktree') return 'deletes it with its uncommitted work';
  if (action?.type === 'move-branch')
    return `changes the branch ${action.branch}, which is checked out there`;
  return action?.type === 'commit' ? 'commits there' : 'changes it';
}

/** The link in the worktree by which a path that seems to stay inside leads out. */
function linkOut(own: Checkout, { effect }: CheckoutChange): string | undefined {
  let link;
  let path = resolve(effect.cwd, isFileChange(effect) ? effect.typed : '.');
  for (; contains(own.path, path) && path !== own.path; path = dirname(path)) {
    if (!contains(own.path, realPath(path))) link = path;
  }
  return link;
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
  return landsWork(refused) || appliesPatch || readsOwnTwin(refused)
    ? 'To land work there, commit it in the worktree, and run a merge, pull or cherry-pick by itself.'
    : pathAdvice(refused.own, refused);
}

export async function describeStray(
  root: Root,
  { command, changes }: Call,
  own: Checkout,
  stray: CheckoutChange,
): Promise<string> {
  const link = linkOut(own, stray);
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
    command && `\`${printable(displayText(quoted.replace(/\s*\n\s*/g, ' ')))}\` ${whatItDoes(stray)}.`,
    link && `The path leads there through the symlink ${link}.`,
    advice ?? (ownCopy || lookAdvice(stray)),
  ]
    .filter(Boolean)
    .join(' ');
}
