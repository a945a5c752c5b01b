// The shell guard's reason: which part of a command does what, and the command that was probably meant.
import type { Checkout } from '../checkout/checkout.ts';
import { branchOf } from '../checkout/project.ts';
import { contains, repath } from '../paths/containment.ts';
import { displayText, isKnown } from '../shell/text.ts';
import { isFolder } from '../system/files.ts';
import { printable, shellCommand, shellWord } from '../system/text.ts';
import type { Call, CheckoutChange } from './call.ts';

interface StrayCommand {
  command: string;
  cwd: string;
  own: Checkout;
  /** Whether another command, started in the same folder, would change no other checkout. */
  staysHome(command: string): boolean;
}

const MAX_QUOTED = 200;
const MAX_SUGGESTED = 400;

const FILE_VERBS = {
  write: 'writes',
  'make-folder': 'creates',
  'fill-folder': 'writes in',
  delete: 'deletes',
  'new-checkout': 'creates',
};

/** Replaces a checkout's path where the text names it, but not where it is the start of the worktree's. */
function withOwnPath(text: string, other: string, own: string): string | undefined {
  const added = contains(other, own) ? own.slice(other.length) : own;
  if (shellWord(added) !== added) return undefined;
  const [first = '', ...rest] = text.split(other);
  const namesOther = (after: string): boolean =>
    !/^[\w.-]/.test(after) && !contains(own, other + after.replace(/[\s'";&|)][^]*/, ''));
  return first + rest.map((after) => (namesOther(after) ? own : other) + after).join('');
}

function candidates(
  { command, cwd, own }: StrayCommand,
  { effect, checkout }: CheckoutChange,
): (string | undefined)[] {
  const home = (path: string): string => repath(path, checkout.path, own.path);
  const isPlain = !/[$`]|\{\}/.test(effect.part);
  const folder =
    contains(checkout.path, effect.cwd) && !contains(own.path, effect.cwd) ? home(effect.cwd) : own.path;
  const whole = withOwnPath(command, checkout.path, own.path);
  const fromOwn = contains(own.path, cwd) ? undefined : `cd ${shellWord(home(cwd))} && ${whole ?? command}`;
  if (effect.kind === 'git' && effect.words.length > 0) {
    const place = contains(own.path, effect.folder) ? effect.folder : home(effect.folder);
    return [whole, fromOwn, shellCommand(['git', '-C', place, ...effect.words])];
  }
  const retyped =
    'typed' in effect && isPlain && !/^\.?$/.test(effect.typed) && effect.part.endsWith(` ${effect.typed}`)
      ? effect.part.slice(0, -effect.typed.length) + shellWord(home(effect.path))
      : undefined;
  const canMove = isPlain && effect.cwd !== cwd && isFolder(folder);
  return [whole, fromOwn, canMove ? `cd ${shellWord(folder)} && ${effect.part}` : retyped];
}

function meantCommand(call: StrayCommand, stray: CheckoutChange): string {
  const { effect, checkout } = stray;
  const found = candidates(call, stray).find(
    (text) =>
      text !== undefined &&
      text.length <= MAX_SUGGESTED &&
      isKnown(text) &&
      text.split('\n').every((line) => printable(line) === line) &&
      call.staysHome(text),
  );
  const path = repath(effect.kind === 'git' ? checkout.path : effect.path, checkout.path, call.own.path);
  return found === undefined ? `You probably meant ${displayText(path)}` : `You probably meant: ${found}`;
}

/** What it does, and the way on. Doing the same to the session's own worktree is not always that. */
function explain(call: StrayCommand, stray: CheckoutChange): [does: string, advice: string] {
  const { effect, checkout } = stray;
  const status = shellCommand(['git', '-C', checkout.path, 'status']);
  if (effect.kind !== 'git') {
    const verb = FILE_VERBS[effect.kind];
    if (
      contains(checkout.gitDir, effect.path) ||
      (effect.kind === 'delete' && contains(effect.path, checkout.gitDir))
    )
      return [`${verb} git's record of it`, `To see what is there: ${status}`];
    if (effect.kind !== 'delete' || !contains(effect.path, checkout.path))
      return [`${verb} it`, meantCommand(call, stray)];
    return [
      'deletes it',
      `You probably meant: ${shellCommand(['git', 'worktree', 'remove', checkout.path])}`,
    ];
  }
  const { action } = effect;
  if (action.type === 'remove-worktree')
    return ['deletes it with its uncommitted work', `To see what would be lost: ${status}`];
  if (action.type === 'move-branch') {
    const merge = ['git', '-C', checkout.path, 'merge', '--ff-only', branchOf(call.own) ?? 'COMMIT'];
    return [
      `changes the branch ${action.branch}, which is checked out there`,
      `You probably meant: ${shellCommand(merge)}`,
    ];
  }
  return [action.type === 'commit' ? 'commits there' : 'changes it', meantCommand(call, stray)];
}

function opening(own: Checkout, path: string, checkout: Checkout): string {
  const kind = checkout.kind === 'main' ? 'the main checkout' : 'another worktree';
  const whose = path === checkout.path ? `is ${kind}` : `belongs to another checkout, ${checkout.path}`;
  return `This session works in the worktree ${own.path}, but ${path} ${whose}.`;
}

export function describeStray({ command }: Call, own: Checkout, stray: CheckoutChange): string {
  const { effect, checkout } = stray;
  const path =
    effect.kind !== 'git' && contains(checkout.path, effect.path) ? displayText(effect.path) : checkout.path;
  if (!command)
    return `${opening(own, path, checkout)} You probably meant ${repath(path, checkout.path, own.path)}`;
  const part = effect.part.length > MAX_QUOTED ? `${effect.part.slice(0, MAX_QUOTED)}...` : effect.part;
  const staysHome = (text: string): boolean =>
    command
      .changesOf(text)
      .every((one) => one.checkout?.commonDir !== own.commonDir || one.checkout.path === own.path);
  const [does, advice] = explain({ command: command.text, cwd: command.folder, own, staysHome }, stray);
  return `${opening(own, path, checkout)} \`${printable(displayText(part.replace(/\s*\n\s*/g, ' ')))}\` ${does}. ${advice}`;
}
