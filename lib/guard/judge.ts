// The one function that judges a call.
import type { Objection } from '../agents/contract/events.ts';
import { type Checkout, findOutermostCheckout } from '../checkout/checkout.ts';
import { readConfig } from '../store/config.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import type { Call } from './call.ts';
import { type Claim, claimOf } from './claim.ts';
import { judgePlace, type PlaceVerdict } from './place.ts';
import { RULES } from './rules.ts';

interface Judgement {
  /** Undefined lets the call pass. It is `ask` only where the user can be asked. */
  objection: Objection | undefined;
  /** What could not be read or checked. The user must see these. */
  warnings: string[];
}

/** One checkout of each project that the caller stands in or changes. */
function membersOf({ cwd, changes }: Call): Checkout[] {
  const checkouts = [findOutermostCheckout(cwd), ...changes.map(({ checkout }) => checkout)];
  return [...new Map(checkouts.flatMap((one) => (one ? [[one.commonDir, one]] : []))).values()];
}

function strictest(raised: (Objection | undefined)[], canAsk: boolean): Objection | undefined {
  const objections = raised.filter((one) => one !== undefined);
  const denial = objections.find(({ decision }) => decision === 'deny');
  if (denial || objections.length === 0) return denial;
  const reason = objections.map((one) => one.reason).join('\n');
  return canAsk
    ? { decision: 'ask', reason }
    : {
        decision: 'deny',
        reason: `${reason}\nThat needs the user's consent, and this client cannot ask the user.`,
      };
}

/** A rule that fails is a warning, and the others still apply. A call that passes updates its caller's binding. */
export async function judge(root: Root, call: Call): Promise<Judgement> {
  const warnings = new Set<string>();
  async function attempt<T>(step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      warnings.add(`This call was not fully guarded: ${describeError(error)}`);
      return undefined;
    }
  }
  const configFor = (claim: Claim | undefined): ReturnType<typeof readConfig> => {
    const config = readConfig(root, claim?.own?.path ?? call.cwd);
    for (const warning of config.warnings) warnings.add(warning);
    return config;
  };

  async function claimIn(member: Checkout, caller: Caller | undefined): Promise<Claim> {
    const claim = claimOf(root, member, call.cwd, caller);
    if (!claim.fork || !claim.holder) return claim;
    await (await import('./fork.ts')).inheritBindings(root, claim.holder, claim);
    return claimOf(root, member, call.cwd, caller);
  }

  const claims: Claim[] = [];
  const places: PlaceVerdict[] = [];
  for (const member of membersOf(call)) {
    const caller = call.ignoresBinding ? undefined : call.caller;
    const claim =
      (await attempt(() => claimIn(member, caller))) ?? claimOf(root, member, call.cwd, undefined);
    const place = await attempt(() => judgePlace(root, call, member, claim, configFor(claim)));
    claims.push(claim);
    if (place) places.push(place);
  }

  const raised = places.map(({ objection }) => objection);
  const context = { root, call, claim: claims[0], config: configFor(claims[0]) };
  for (const rule of RULES) {
    if (!raised.some((one) => one?.decision === 'deny')) raised.push(await attempt(() => rule(context)));
  }
  const objection = strictest(raised, call.canAsk || call.isGuess === true);
  // No hook tells whether the user agrees, so a call that is put to them changes no binding.
  if (!objection && !call.isGuess) for (const place of places) await attempt(() => place.updateBinding());
  return { objection, warnings: [...warnings] };
}
