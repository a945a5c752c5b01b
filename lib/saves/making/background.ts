// A save that would keep a prompt waiting is finished by a process of its own.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Root } from '../../store/root.ts';
import { makePrivateFolder, writeAtomic } from '../../system/durable.ts';
import { packageFolder } from '../../system/package.ts';
import { isRunning } from '../../system/process.ts';
import { isBusy } from '../../system/sqlite.ts';
import { unlessMissing } from '../../system/refusal.ts';
import { claimRow } from '../checkouts.ts';
import { savesFolder } from '../marks.ts';
import { checkoutMark, takeUntold } from '../omissions.ts';
import { openStore } from '../store.ts';
import { type Attempt, attemptSave, describeUntold } from './attempt.ts';
import type { SaveRequest } from './save.ts';

/** After this it is taken for dead, since its process id may be another's by then. */
export const BACKGROUND_PATIENCE_MS = 5 * 60_000;

/** Resolves when it has ended, or at the deadline. One at a time works on a checkout. */
async function saveInBackground(
  root: Root,
  { checkout, moment, agent, session }: SaveRequest,
  deadline: number,
): Promise<void> {
  const mark = checkoutMark(root, 'background', checkout.path);
  const [pid = 0, started = 0] =
    unlessMissing(() => readFileSync(mark, 'utf8'))
      ?.split(' ')
      .map(Number) ?? [];
  if (isRunning(pid) && Date.now() - started < BACKGROUND_PATIENCE_MS) return;
  const words = [root.path, checkout.path, JSON.stringify({ moment, agent, session })];
  const options = { cwd: '/', env: root.env, detached: true, stdio: 'ignore' } as const;
  const child = spawn(
    process.execPath,
    [join(packageFolder, 'dist/workers/save-point.cjs'), ...words],
    options,
  );
  makePrivateFolder(savesFolder(root));
  writeAtomic(mark, `${child.pid} ${Date.now()}`);
  await new Promise<void>((resolve, reject) => {
    const timer = setTimeout(resolve, deadline - Date.now());
    child.on('error', reject).on('exit', () => resolve(clearTimeout(timer)));
  });
  child.unref();
}

/** What saves in the background have left out. */
function untoldOf(root: Root, { checkout, mayTell = () => false }: SaveRequest): string[] {
  try {
    const store = openStore(root, 0);
    try {
      const hasAny = store.number('SELECT count(*) FROM omissions WHERE NOT told') > 0;
      const untold = hasAny
        ? store.change(() => takeUntold(store, claimRow(store, checkout).id, mayTell))
        : [];
      return describeUntold(checkout.path, untold);
    } finally {
      store.close();
    }
  } catch (error) {
    if (isBusy(error)) return [];
    throw error;
  }
}

/** Waits for a save no longer than `waitMs`. */
export async function saveWithin(root: Root, request: SaveRequest, waitMs: number): Promise<Attempt> {
  const deadline = Date.now() + waitMs;
  const attempt = await attemptSave(root, { ...request, patienceMs: waitMs, givesUp: true });
  if (!attempt.isOverdue) return attempt;
  await saveInBackground(root, request, deadline);
  return { ...attempt, notices: [...attempt.notices, ...untoldOf(root, request)] };
}
