// The entries of the stash that all checkouts share, and the checkout in which each was made.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { gitTextAsync, placeAt } from '../../checkout/git.ts';
import { branchOf, listCheckouts, repositoryOf } from '../../checkout/project.ts';
import type { Root } from '../../store/root.ts';
import { unlessMissing } from '../../system/refusal.ts';

export interface StashEntry {
  /** Such as `stash@{1}`. */
  name: string;
  commit: string;
  message: string;
  seconds: number;

  /** The checkouts that may have made it. There is none if that worktree was removed. */
  origins: Checkout[];
}

interface Move {
  from: string;
  to: string;
  seconds: number;
  message: string;
}

/** Oldest first. There is none with reftable, or where logs are turned off. */
const headLog = ({ gitDir }: Checkout): Move[] =>
  [
    ...(unlessMissing(() => readFileSync(join(gitDir, 'logs/HEAD'), 'utf8')) ?? '').matchAll(
      /^(\w+) (\w+) [^\t\n]*> (\d+) \S+\t?(.*)$/gm,
    ),
  ].map(([, from = '', to = '', seconds, message = '']) => ({ from, to, seconds: Number(seconds), message }));

const branchLeftBy = ({ message }: Move): string | undefined =>
  /^(?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /.exec(message)?.[1];

/**
 * How well a checkout's log fits an entry: 0 if it was elsewhere at the time, or not there yet. git notes only
 * the branch and the commit in an entry, but it also resets the checkout, which on a branch leaves a line in the log.
 */
function fit(checkout: Checkout, log: Move[], seconds: number, base: string, branch?: string): number {
  const [first] = log;
  if (first && first.seconds > seconds && /^0+$/.test(first.from)) return 0;
  // Times are whole seconds, so each state that it had within that second counts.
  const during = log.filter((move) => move.seconds === seconds);
  const later = log.filter((move) => move.seconds > seconds);
  const branches = [...during.map(branchLeftBy), later.map(branchLeftBy).find(Boolean) ?? branchOf(checkout)];
  const before = log.findLast((move) => move.seconds < seconds);
  const wasAtBase = before?.to === base || during.some(({ from, to }) => from === base || to === base);
  const wasReset = log.some(
    (move) =>
      move.message === 'reset: moving to HEAD' && move.to === base && [0, 1].includes(move.seconds - seconds),
  );
  if (branch !== undefined && branches.includes(branch)) return wasReset ? 3 : 2;
  // One that is detached now may be in the middle of a rebase of that branch.
  const wasRebasing = [before, ...during].some((move) =>
    /rebase.*\((?!finish|abort)/.test(move?.message ?? ''),
  );
  const wasDetached = wasRebasing || branches.some((name) => /^[\da-f]{40,}$/.test(name ?? ''));
  const mayFit = branches.at(-1) === undefined || (branch === undefined && wasDetached);
  return mayFit && (wasAtBase || log.length === 0) ? 1 : 0;
}

/** Newest first. */
export async function stashEntries(root: Root, member: Checkout): Promise<StashEntry[]> {
  const format = '--format=%H%x00%P%x00%ct%x00%s%x00%gs';
  const listed = await gitTextAsync(placeAt(root, member.path), [
    'stash',
    'list',
    '--no-show-signature',
    format,
  ]);
  if (listed === '') return [];
  const logs = listCheckouts(repositoryOf(member)).map((checkout) => ({ checkout, log: headLog(checkout) }));
  return listed.split('\n').map((line, index) => {
    const [commit = '', parents = '', time, subject = '', message = ''] = line.split('\0');
    const [seconds, [base = '']] = [Number(time), parents.split(' ')];
    const branch = /^(?:WIP on|On) ([^\s:]+):/.exec(subject)?.[1];
    const fits = logs.map(({ checkout, log }) => fit(checkout, log, seconds, base, branch));
    const best = Math.max(1, ...fits);
    const origins = logs.filter((_, at) => fits[at] === best).map(({ checkout }) => checkout);
    return { name: `stash@{${index}}`, commit, message, seconds, origins };
  });
}
