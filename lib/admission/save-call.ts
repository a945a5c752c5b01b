// The save points before a call.
import type { HookReply } from '../agents/contract/events.ts';
import type { Call } from '../guard/call.ts';
import type { Watched } from '../saves/compare.ts';
import { type Attempt, attemptSave } from '../saves/making/attempt.ts';
import { readMakers, savingMarked, touchedBy } from '../saves/marks.ts';
import { claimHookOutput } from '../store/hook-output.ts';
import type { Root } from '../store/root.ts';
import { markComparisonDue } from './save-after.ts';
import { type PlannedSave, planSaves } from './save-plan.ts';
import type { SaveReasons } from './save.ts';

/** Where the files in danger are named, those can be saved without git. Clients give a hook 60 s. */
const patienceFor = ({ dangers }: PlannedSave): number =>
  dangers.some(({ path }) => path === '') ? 30_000 : 5000;

export const asNotice = (lines: string[]): string | undefined =>
  lines.map((line) => `rootbound: ${line}`).join('\n') || undefined;

export async function saveForCall(root: Root, call: Call, reasons: SaveReasons): Promise<HookReply> {
  const { caller, hook, command, tool } = call;
  const { session } = reasons;
  const plans = await planSaves(root, call, reasons, touchedBy(root, session));
  if (plans.length === 0) return {};
  const occasion = {
    moment: command ? ('command' as const) : ('tool' as const),
    detail: command?.text ?? tool ?? 'an edit',
    agent: hook?.agent,
    session: caller?.sessionId,
  };
  // Of a server's tools, only the shell has a result in which to tell.
  const mayTell = (): boolean =>
    hook && caller ? claimHookOutput(root, { ...hook, caller }) : command !== undefined;
  const watched: Watched[] = [];
  const attempts = await savingMarked(root, session, true, async () => {
    const [makers, made] = [readMakers(root, session), [] as Attempt[]];
    for (const plan of plans) {
      const { checkout, dangers, dropped, isElsewhere } = plan;
      const request = {
        ...occasion,
        checkout,
        dangers,
        dropped,
        makers,
        mayTell,
        patienceMs: patienceFor(plan),
      };
      const attempt = await attemptSave(root, request);
      made.push(attempt);
      const { saved } = attempt;
      const isBlind = reasons.unsaved.some(({ path }) => path === checkout.path);
      const stashes = dropped.flatMap(({ kind, commit }) => (kind === 'stash' ? commit : []));
      if (
        saved &&
        (isElsewhere || stashes.length > 0 || saved.hasThreatened || (isBlind && saved.hasForeign))
      )
        watched.push({ checkout: checkout.path, point: saved.point, isElsewhere, stashes });
    }
    return made;
  });
  if (command && watched.length > 0) markComparisonDue(root, call, watched);
  return { notice: asNotice(attempts.flatMap(({ notices }) => notices)) };
}
