// Refuses a command that would take or delete, without naming it, a stash entry that is someone else's.
import type { Objection } from '../../agents/contract/events.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import type { SharedChange, StashVerb } from '../../shell/effects.ts';
import { callerName } from '../../store/cwd-records.ts';
import { shellWord } from '../../system/text.ts';
import type { Worker } from './at-work.ts';
import { type OwnedCall, stepsOf } from './call.ts';
import { checkoutOfGit, Forecast } from './forecast.ts';
import { type StashEntry, stashEntries } from './stash-entries.ts';
import { noteStash, originsOf, pinStash, type StashMaker, stashMakers } from './stash-makers.ts';
import { describeSession, listSome } from './wording.ts';

/** An entry that the command itself makes on the way. */
interface NewEntry {
  madeIn: Checkout;
}

interface Stash {
  call: OwnedCall;
  /** Newest first, as it will be after the steps so far. */
  stack: (StashEntry | NewEntry)[];
  makers: Map<StashEntry, StashMaker>;
  others: Worker[];
  /** Set once the command has had a `git stash` with nothing to stash. */
  stashedNothing: boolean;
}

/** A careful script pops only if it has stashed, which it learns from a variable, from output or from git. */
const MAY_KNOW_OF_STASH = /[$`]|\b(grep|diff|status|rev-parse|stash list)\b/;

const isOld = (entry: StashEntry | NewEntry): entry is StashEntry => 'commit' in entry;

/** Why an entry is not the caller's to take in a checkout: it is from elsewhere, or a running session's. */
function claimOn(stash: Stash, entry: StashEntry, here: Checkout): Objection['decision'] | undefined {
  const { caller, own } = stash.call;
  const maker = stash.makers.get(entry);
  // Subagents in worktrees of their own are as apt to take each other's entries as sessions are.
  if (maker && caller && callerName(maker) === callerName(caller)) return undefined;
  const isFrom = ({ path }: Checkout): boolean =>
    originsOf(entry, maker).some((origin) => origin.path === path);
  if (!isFrom(here) || (own && !isFrom(own))) return 'deny';
  return maker && stash.others.some(({ id }) => id === maker.sessionId) ? 'ask' : undefined;
}

function describeMaker(stash: Stash, maker: StashMaker | undefined): string {
  if (!maker) return 'the user or another session';
  const running = stash.others.find(({ id }) => id === maker.sessionId);
  const session = running ? `the running ${describeSession(running)}` : `session ${maker.sessionId}`;
  return maker.agentId === undefined ? session : `a subagent of ${session}`;
}

function describeEntry(stash: Stash, entry: StashEntry): string {
  const maker = stash.makers.get(entry);
  const place =
    originsOf(entry, maker)
      .map(({ path }) => path)
      .join(' or ') || 'another checkout';
  return `${entry.name} ("${entry.message}"), which ${describeMaker(stash, maker)} made in ${place}`;
}

function objectToTaking(
  stash: Stash,
  here: Checkout,
  verb: StashVerb,
  words: string[],
): Objection | undefined {
  const [top] = stash.stack;
  const decision = top && isOld(top) ? claimOn(stash, top, here) : undefined;
  if (!top || !isOld(top) || !decision) return undefined;
  const named = ({ name }: StashEntry): string => ['git', ...words, name].map(shellWord).join(' ');
  const own = stash.stack.filter(isOld).find((entry) => !claimOn(stash, entry, here));
  const lines = [
    `All checkouts share one stash, and \`git stash ${verb}\` would ${verb === 'drop' ? 'delete' : 'take'} ${describeEntry(stash, top)}.`,
    stash.stashedNothing
      ? 'The `git stash` before it has nothing to stash, and makes no entry. Run the command without either.'
      : own &&
        `The newest entry of this session or checkout is "${own.message}". For that one: ${named(own)}`,
    `If the user wants that other entry, name it: ${named(top)}`,
  ];
  return { decision, reason: lines.filter(Boolean).join('\n') };
}

function objectToClearing(stash: Stash, here: Checkout): Objection | undefined {
  const claims = stash.stack.filter(isOld).map((entry) => ({ entry, claim: claimOn(stash, entry, here) }));
  const foreign = claims.filter(({ claim }) => claim).map(({ entry }) => describeEntry(stash, entry));
  if (foreign.length === 0) return undefined;
  // The oldest goes first, since dropping an entry renumbers those before it.
  const drops = claims.flatMap(({ entry, claim }) =>
    claim ? [] : `git stash drop ${shellWord(entry.name)}`,
  );
  const lines = [
    `All checkouts share one stash, and clearing it would delete ${listSome(foreign, 3)}.`,
    drops.length > 0 &&
      `To drop only the entries of this session or checkout: ${drops.reverse().join(' && ')}`,
    `If the user wants another entry gone, name it: git stash drop ${shellWord(claims.find(({ claim }) => claim)?.entry.name ?? '')}`,
  ];
  const decision = claims.some(({ claim }) => claim === 'deny') ? 'deny' : 'ask';
  return { decision, reason: lines.filter(Boolean).join('\n') };
}

/** Undefined for a name that cannot be followed, such as a variable's value. */
function placeOf(entry: string | undefined): number | undefined {
  const [, number] = /^(?:(?:refs\/)?stash@\{)?(\d{1,5})\}?$/.exec(entry ?? '0') ?? [];
  return number === undefined ? undefined : Number(number);
}

async function push(
  stash: Stash,
  forecast: Forecast,
  step: SharedChange,
  here: Checkout,
): Promise<undefined> {
  const mayStash =
    !step.uncommitted ||
    forecast.mayReachMore(step.uncommitted, here) ||
    (await forecast.reachedBy(step, here)).length > 0;
  if (mayStash) stash.stack.unshift({ madeIn: here });
  else stash.stashedNothing = true;
}

/** Takes the step on the stack as it will be, unless there is an objection to it. */
async function follow(stash: Stash, forecast: Forecast, step: SharedChange): Promise<Objection | undefined> {
  const here = checkoutOfGit(step);
  if (step.action.type !== 'stash' || here?.commonDir !== stash.call.member.commonDir) return undefined;
  const { verb, entry } = step.action;
  if (verb === 'push' || verb === 'store') return push(stash, forecast, step, here);
  const isCareful = step.conditional && MAY_KNOW_OF_STASH.test(stash.call.command?.text ?? '');
  if (isCareful && stash.stashedNothing && verb !== 'clear') return undefined;
  const objection =
    verb === 'clear'
      ? objectToClearing(stash, here)
      : entry === undefined
        ? objectToTaking(stash, here, verb, step.words)
        : undefined;
  const place = placeOf(entry);
  if (verb === 'clear') stash.stack = [];
  else if (verb !== 'apply' && place !== undefined) stash.stack.splice(place, 1);
  return objection;
}

/** It also takes note of the entries that a command which may run is about to make. */
export async function judgeStash(call: OwnedCall): Promise<Objection | undefined> {
  const { root, caller, member } = call;
  const before = await stashEntries(root, member);
  const makers = stashMakers(root, member, before);
  const hasOthers = [...makers.values()].some(({ sessionId }) => sessionId !== caller?.sessionId);
  const others = hasOthers
    ? (await import('./at-work.ts')).sessionsAtWork(root, member, caller?.sessionId)
    : [];
  const stash: Stash = { call, stack: [...before], makers, others, stashedNothing: false };
  const forecast = new Forecast(root);
  const steps = stepsOf(call.trace);
  let question: Objection | undefined;
  for (const step of steps.slice(0, steps.findLastIndex(({ kind }) => kind === 'shared') + 1)) {
    const objection = step.kind === 'shared' ? await follow(stash, forecast, step) : undefined;
    if (objection?.decision === 'deny') return objection;
    question ??= objection;
    await forecast.follow(step);
  }
  for (const [entry, maker] of makers) pinStash(maker, entry);
  for (const [place, entry] of stash.stack.entries())
    if (caller && !isOld(entry)) noteStash(root, caller, entry.madeIn, { before, place });
  return question;
}
