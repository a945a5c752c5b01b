// Refuses a command that would take or delete, without naming it, a stash entry that is someone else's.
import type { Objection } from '../../agents/contract/events.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import type { StashVerb } from '../../shell/effects.ts';
import { shellWord } from '../../system/text.ts';
import { sessionsAtWork, type Worker } from './at-work.ts';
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
  others(): Worker[];
  /** Set once the command has had a `git stash` with nothing to stash. */
  stashedNothing: boolean;
}

const isOld = (entry: StashEntry | NewEntry): entry is StashEntry => 'commit' in entry;

/** Why an entry is not the caller's to take in a checkout: it is from elsewhere, or a running session's. */
function claimOn(stash: Stash, entry: StashEntry, here: Checkout): Objection['decision'] | undefined {
  const { caller, own } = stash.call;
  const maker = stash.makers.get(entry)?.sessionId;
  if (maker !== undefined && maker === caller?.sessionId) return undefined;
  const isFrom = ({ path }: Checkout): boolean =>
    originsOf(entry, stash.makers.get(entry)).some((origin) => origin.path === path);
  if (!isFrom(here) || (own && !isFrom(own))) return 'deny';
  return maker !== undefined && stash.others().some(({ id }) => id === maker) ? 'ask' : undefined;
}

function describeEntry(stash: Stash, entry: StashEntry): string {
  const { name, message } = entry;
  const id = stash.makers.get(entry)?.sessionId;
  const running = id === undefined ? undefined : stash.others().find((worker) => worker.id === id);
  const maker = running
    ? `the running ${describeSession(running)}`
    : id
      ? `session ${id}`
      : 'the user or another session';
  const place =
    originsOf(entry, stash.makers.get(entry))
      .map(({ path }) => path)
      .join(' or ') || 'another checkout';
  return `${name} ("${message}"), which ${maker} made in ${place}`;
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

/** It also takes note of the entries that a command which may run is about to make. */
export async function judgeStash(call: OwnedCall): Promise<Objection | undefined> {
  const { root, caller, member } = call;
  const before = await stashEntries(root, member);
  const makers = stashMakers(root, member, before);
  let running: Worker[] | undefined;
  const others = (): Worker[] => (running ??= sessionsAtWork(root, member, caller?.sessionId));
  const stash: Stash = { call, stack: [...before], makers, others, stashedNothing: false };
  const forecast = new Forecast(root);
  const steps = stepsOf(call.trace);
  for (const step of steps.slice(0, steps.findLastIndex(({ kind }) => kind === 'shared') + 1)) {
    const here = step.kind === 'shared' ? checkoutOfGit(step) : undefined;
    if (step.kind === 'shared' && step.action.type === 'stash' && here?.commonDir === member.commonDir) {
      const { verb, entry } = step.action;
      if (verb === 'push' || verb === 'store') {
        const mayStash =
          !step.uncommitted ||
          forecast.mayReachMore(step.uncommitted, here) ||
          (await forecast.reachedBy(step, here)).length > 0;
        if (mayStash) stash.stack.unshift({ madeIn: here });
        else stash.stashedNothing = true;
      } else if (!(step.conditional && stash.stashedNothing)) {
        // A pop under a test, after a stash that makes no entry, is how a careful script does it.
        const objection =
          verb === 'clear'
            ? objectToClearing(stash, here)
            : entry === undefined
              ? objectToTaking(stash, here, verb, step.words)
              : undefined;
        if (objection) return objection;
        const place = placeOf(entry);
        if (verb === 'clear') stash.stack = [];
        else if (verb !== 'apply' && place !== undefined) stash.stack.splice(place, 1);
      }
    }
    await forecast.follow(step);
  }
  for (const [entry, maker] of makers) pinStash(maker, entry);
  for (const [place, entry] of stash.stack.entries())
    if (caller && !isOld(entry)) noteStash(root, caller.sessionId, entry.madeIn, { before, place });
  return undefined;
}
