// Asks the user before a call destroys, changes or takes the uncommitted work of a session that is running.
import type { Objection } from '../../agents/contract/events.ts';
import { sessionsAtWork, type Worker } from './at-work.ts';
import { type OwnedCall, stepsOf } from './call.ts';
import { Forecast } from './forecast.ts';
import { questionAbout } from './question.ts';
import { Risks } from './risks.ts';
import { type Stake, type Threat, threatsIn } from './threats.ts';

export async function judgeLiveWork(call: OwnedCall): Promise<Objection | undefined> {
  const { root, member, caller } = call;
  const workers = sessionsAtWork(root, member);
  const isOther = ({ id, subagents }: Worker): boolean =>
    id !== caller?.sessionId || subagents.some(({ isRunning }) => isRunning);
  if (!workers.some(isOther)) return undefined;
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
  const threats: Threat[] = [];
  for (const stake of stakes.values()) threats.push(...(await threatsIn(call, workers, stake)));
  return threats.length > 0 ? { decision: 'ask', reason: questionAbout(call, threats) } : undefined;
}
