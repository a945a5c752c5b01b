// Asks the user before a call destroys, changes or takes the uncommitted work of a session that is running.
import { relative } from 'node:path';
import type { Objection } from '../../agents/contract/events.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import { shellCommand } from '../../system/text.ts';
import { sessionsAtWork, type Worker, worktreesOf } from './at-work.ts';
import { type OwnedCall, type Step, stepsOf } from './call.ts';
import { Forecast } from './forecast.ts';
import { type Fate, type Risk, Risks } from './risks.ts';
import { describeSession, listSome } from './wording.ts';

const VERBS: Record<Fate, string> = {
  discarded: 'destroy',
  changed: 'change',
  stashed: 'stash',
  taken: 'take',
};

/** The files of one checkout that a call puts at risk in one way. */
interface Stake extends Omit<Risk, 'files'> {
  step: Step;
  files: Set<string>;
}

interface Threat {
  stake: Stake;
  owner: Worker;
  theirs: string[];
  /** The files at stake that are the caller's alone. Undefined in a worktree that is the owner's as a whole. */
  mine: string[] | undefined;
}

const claims = async (call: OwnedCall, worker: Worker | undefined, stake: Stake): Promise<string[]> =>
  worker
    ? (await import('./claims.ts')).claimedFiles(call.root, worker, stake.repository, [...stake.files])
    : [];

/** Whether all that is uncommitted in a worktree is this session's. Of its own subagents, only a running one counts. */
function holds({ caller, own }: OwnedCall, worker: Worker, checkout: Checkout): boolean {
  if (checkout.kind !== 'linked' || checkout.path === own?.path) return false;
  if (worker.id !== caller?.sessionId) return worktreesOf(worker).includes(checkout.path);
  return worker.subagents.some(
    (each) => each.isRunning && each.id !== caller.agentId && each.checkout.path === checkout.path,
  );
}

async function threatIn(call: OwnedCall, workers: Worker[], stake: Stake): Promise<Threat | undefined> {
  const self = workers.find(({ id }) => id === call.caller?.sessionId);
  for (const owner of workers) {
    const isHeld = holds(call, owner, stake.checkout);
    // A caller that is not known may be that very session.
    if (!isHeld && (owner === self || stake.isMild || !call.caller)) continue;
    // In its worktree, a transcript that cannot be read leaves everything the owner's.
    const read = (worker: Worker | undefined): Promise<string[]> =>
      isHeld ? claims(call, worker, stake).catch(() => []) : claims(call, worker, stake);
    const recorded = new Set(await read(owner));
    if (!isHeld && recorded.size === 0) continue;
    const mine = new Set(owner === self ? [] : await read(self));
    // A file that both have edited may be edited on, and committed, by either.
    const mayShare = stake.fate === 'changed' || stake.fate === 'taken';
    const theirs = [...stake.files].filter((file) =>
      mine.has(file) ? recorded.has(file) && !mayShare : isHeld || recorded.has(file),
    );
    const alone = [...mine].filter((file) => !recorded.has(file));
    if (theirs.length > 0) return { stake, owner, theirs, mine: isHeld ? undefined : alone };
  }
  return undefined;
}

/** The same command for the caller's own files alone, where git has one. */
function narrowed({ step, fate }: Stake, files: string[]): string | undefined {
  if (step.kind !== 'git' && step.kind !== 'shared') return undefined;
  const [verb] = step.words;
  const names = files.length > 0 ? shellCommand(files.map((file) => relative(step.cwd, file))) : 'FILE...';
  if (verb === 'commit') return `git commit -m MESSAGE -- ${names}`;
  if (verb === 'clean') return `git clean -f -- ${names}`;
  if (fate === 'taken') return `git add -- ${names}`;
  if (fate === 'stashed') return `git stash push --include-untracked -- ${names}`;
  const fromIndex = step.uncommitted?.kinds.includes('staged') === false;
  return `git restore ${fromIndex ? '' : '--staged --worktree '}-- ${names}`;
}

function describeThreat({ caller }: OwnedCall, { stake, owner, theirs, mine }: Threat): string {
  const { step, fate, checkout } = stake;
  const isOwn = owner.id === caller?.sessionId;
  const whose = isOwn ? 'a running subagent of this session' : `the running ${describeSession(owner)}`;
  const files = listSome(theirs.map((file) => relative(checkout.path, file)));
  const what = step.part === '' ? 'This call' : `\`${step.part.split('\n')[0]?.slice(0, 200)}\``;
  const own = mine && narrowed(stake, mine);
  return [
    `${what} would ${VERBS[fate]} uncommitted work of ${whose}, in ${checkout.path}: ${files}.`,
    own ? `Name only your own files: ${own}` : `Leave ${mine ? 'those files' : 'that worktree'} out of it.`,
    `Or wait until that ${isOwn ? 'subagent' : 'session'} has committed its work or has ended.`,
  ].join('\n');
}

export async function judgeLiveWork(call: OwnedCall): Promise<Objection | undefined> {
  const { root, member, caller } = call;
  const mayHaveSubagent = listWorktrees(member.commonDir).some(({ locked }) => locked);
  if (!mayHaveSubagent && sessionsAtWork(root, member, caller?.sessionId).length === 0) return undefined;
  const workers = sessionsAtWork(root, member);
  const forecast = new Forecast(root);
  const risks = new Risks(call, forecast);
  // A `find` can have thousands of steps, and each stake costs a read of the transcripts.
  const stakes = new Map<string, Stake>();
  for (const step of stepsOf(call.trace)) {
    for (const { files, ...risk } of await risks.of(step)) {
      const key = JSON.stringify([step.part, risk.fate, risk.isMild, risk.repository.path]);
      const stake = stakes.get(key) ?? { ...risk, step, files: new Set() };
      for (const file of await files()) stake.files.add(file);
      if (stake.files.size > 0) stakes.set(key, stake);
    }
    await forecast.follow(step);
  }
  for (const stake of stakes.values()) {
    const threat = await threatIn(call, workers, stake);
    if (threat) return { decision: 'ask', reason: describeThreat(call, threat) };
  }
  return undefined;
}
