import { agents } from '../../agents/index.ts';
import type { Root } from '../../store/root.ts';

const DAY_MS = 86_400_000;
/** For a client that has not run here yet. */
const USUAL_DAYS = 30;
/** Some file systems keep times no finer than this. */
const STEP_MS = 2000;

async function shortestPeriodDays(root: Root, project: string): Promise<number> {
  const periods = [];
  for (const { sessions } of agents) {
    const cleanup = await sessions.cleanup?.();
    if (cleanup)
      periods.push((cleanup.projectPeriod(project) ?? cleanup.userPeriod(root))?.days ?? USUAL_DAYS);
  }
  return Math.min(...periods);
}

/**
 * The file time that each arriving session gets here. One that is over half as old as a client's clean-up allows gets
 * a newer time, so that the client does not delete it. Their order stays, and the others keep their times.
 */
export async function arrivalTimes(
  root: Root,
  project: string,
  times: number[],
): Promise<(timeMs: number) => number> {
  const oldestMs = Date.now() - ((await shortestPeriodDays(root, project)) * DAY_MS) / 2;
  const old = [...new Set(times)].filter((time) => time < oldestMs).sort((a, b) => b - a);
  const raised = new Map(old.map((time, index) => [time, Math.max(time, oldestMs - index * STEP_MS)]));
  return (timeMs) => raised.get(timeMs) ?? timeMs;
}
