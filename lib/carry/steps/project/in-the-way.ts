import { basename, dirname } from 'node:path';
import { agents } from '../../../agents/index.ts';
import type { Session } from '../../../agents/contract/sessions.ts';
import { contains } from '../../../paths/containment.ts';
import { runningSessions } from '../../../sessions/live.ts';
import type { Root } from '../../../store/root.ts';
import { suggest } from '../../../store/suggest.ts';
import { crossesFileSystems } from '../../../system/mounts.ts';
import { Refusal } from '../../../system/refusal.ts';
import type { Plan } from '../../step.ts';
import { transferIn } from './transfer.ts';

/** Worktrees outside a repository that crosses file systems. They lose their git folder while it is compared. */
function worktreesCutOff(plan: Plan): string[] {
  const transfer = transferIn(plan);
  if (transfer?.mode !== 'move' || !crossesFileSystems(transfer.from, transfer.to)) return [];
  return plan.writes.flatMap(({ paths: [path = ''] }) =>
    basename(path) === '.git' && !contains(transfer.to, path) ? [dirname(path)] : [],
  );
}

export function sessionsAround(root: Root, plan: Plan): Session[] {
  const folders = [...(plan.shifts ?? []).flatMap(({ from, to }) => [from, to]), ...worktreesCutOff(plan)];
  return agents.flatMap((agent) => (agent.sessions.carry ? agent.sessions.list(root, folders) : []));
}

/** A session is in the way if it is carried, or if its folder is about to be taken from under it. */
export function refuseLiveSessions(
  root: Root,
  plan: Plan,
  action: 'apply' | 'undo',
  sessions: Session[],
): void {
  const transfer = transferIn(plan);
  const vanishing = action === 'undo' ? transfer?.to : transfer?.mode === 'move' ? transfer.from : undefined;
  const folders = [...(vanishing === undefined ? [] : [vanishing]), ...worktreesCutOff(plan)];
  const live = runningSessions(root, sessions).find(
    ({ agent, id, cwd }) =>
      plan.sessions?.some((carried) => carried.agent === agent && carried.id === id) ||
      (cwd !== undefined && folders.some((folder) => contains(folder, cwd))) ||
      // A client that cannot name its session, and whose folder was moved under it.
      (id === undefined &&
        cwd !== undefined &&
        plan.sessions?.some((carried) => carried.agent === agent) &&
        plan.shifts?.some(({ mode, removed, to }) => mode === 'move' && !removed && contains(to, cwd))),
  );
  if (!live) return;
  const name = `The ${live.agent} session${live.id === undefined ? '' : ` ${live.id}`}`;
  throw new Refusal(
    `${name} is live in ${live.cwd ?? 'this project'}, as pid ${live.pid}. End it, and run this again.${live.advice ? ` ${live.advice}` : ''}`,
  );
}

/** Undoing `mv` or `cp` takes the new folder away, and would strand a session that has worked there since. */
export function refuseLaterSessions(root: Root, plan: Plan, sessions: Session[], startedMs: number): void {
  const transfer = transferIn(plan);
  // An append that was killed has not put the file's time back. It tells later work by the content instead.
  const appended = new Set(
    plan.writes.flatMap(({ kind, paths }) => (kind.startsWith('append') ? paths : [])),
  );
  const later =
    transfer &&
    sessions.find(
      ({ cwd, modifiedMs, transcript }) =>
        cwd !== undefined &&
        contains(transfer.to, cwd) &&
        modifiedMs > startedMs &&
        !appended.has(transcript),
    );
  if (!transfer || !later) return;
  throw new Refusal(
    `Cannot undo "${plan.title}": there is later work in ${later.transcript}.`,
    transfer.mode === 'move' ? suggest(root, 'mv', transfer.to, transfer.from) : undefined,
  );
}
