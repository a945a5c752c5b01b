// Which of a command's changes to other checkouts are let through.
import { join, resolve } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { hasOpenMerge, hasUncommittedWork, isConflicted } from '../routing/checkout-state.ts';
import { type EditRules, editRules, type EditVerdict, isIgnoredThere } from '../routing/stray-edits.ts';
import type { FileChange, GitChange } from '../shell/effects.ts';
import { SOME_FILE } from '../shell/text.ts';
import type { Root } from '../store/root.ts';
import type { CheckoutChange } from './shell-changes.ts';
import { describeStray, type StrayCommand } from './shell-reason.ts';

/** Each costs a git process, so a command that writes more ignored files than this is not followed further. */
const MAX_IGNORED = 25;

interface Judge {
  root: Root;
  rules: EditRules;
  /** The changes that were let through so far. */
  passed: CheckoutChange[];
  ignored: number;
}

const didBefore = ({ passed }: Judge, type: string, { path }: Checkout): boolean =>
  passed.some(
    ({ effect, checkout }) => checkout.path === path && effect.kind === 'git' && effect.action.type === type,
  );

/** A folder is judged by a file in it, since `dist/` and `docs/**` are written for those. */
const isAllowed = ({ rules }: Judge, path: string, checkout: Checkout): boolean =>
  [path, join(path, SOME_FILE)].some((one) => rules.isAllowed({ path: one, checkout: checkout.path }));

async function passesFileChange(
  judge: Judge,
  { kind, path }: FileChange,
  checkout: Checkout,
): Promise<boolean> {
  const { root } = judge;
  const file = kind === 'make-folder' || kind === 'fill-folder' ? join(path, SOME_FILE) : path;
  if (isAllowed(judge, file, checkout)) return true;
  if (await isConflicted(root, checkout, path)) return true;
  if (kind !== 'delete')
    return judge.ignored++ >= MAX_IGNORED || isIgnoredThere(root, { path: file, checkout: checkout.path });
  const clearsUp = path === checkout.path && didBefore(judge, 'remove-worktree', checkout);
  return clearsUp && !(await hasUncommittedWork(root, checkout));
}

async function passesGitChange(judge: Judge, change: GitChange, checkout: Checkout): Promise<boolean> {
  const { action, folder, afterOpenMerge } = change;
  if (action.type === 'land' || isAllowed(judge, checkout.path, checkout)) return true;
  if (action.type === 'remove-worktree')
    return !action.forced || !(await hasUncommittedWork(judge.root, checkout));
  const isLanding = hasOpenMerge(checkout) || (afterOpenMerge && didBefore(judge, 'land', checkout));
  if (action.type === 'commit') return isLanding;
  if (action.type !== 'change') return false;
  const allowsPaths = action.paths.every((typed) => isAllowed(judge, resolve(folder, typed), checkout));
  return (action.resolves && isLanding) || (action.paths.length > 0 && allowsPaths);
}

export async function judgeStrayCommand(root: Root, call: StrayCommand): Promise<EditVerdict | undefined> {
  const rules = editRules(root, call.own.path);
  if (!rules?.shell) return undefined;
  const judge: Judge = { root, rules, passed: [], ignored: 0 };
  for (const stray of call.strays) {
    const { effect, checkout } = stray;
    const passes = await (effect.kind === 'git'
      ? passesGitChange(judge, effect, checkout)
      : passesFileChange(judge, effect, checkout));
    if (!passes) return { decision: rules.mode, reason: describeStray(call, stray) };
    judge.passed.push(stray);
  }
  return undefined;
}
