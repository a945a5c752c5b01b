import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { execa } from 'execa';
import { agents } from '../agents/index.ts';
import { findCheckout } from '../checkout/checkout.ts';
import type { Root } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';
import { howToSettle, isUnderway, startedAt, uncommitted } from './denial.ts';
import { checkName, keySlot } from './ledger.ts';
import type { NewSlot, Slot } from './slot.ts';
import { withTable } from './table.ts';

interface OnceRequest {
  key: string;
  command: [string, ...string[]];
  cwd: string;
  /** Passes SIGTERM on to the command. */
  signal: AbortSignal;
}

type OnceResult =
  | { kind: 'ran' | 'skipped' | 'unstarted'; status: number; message?: string }
  | { kind: 'unknown'; message: string };

function resultOfEarlier(root: Root, key: string, earlier: Slot): OnceResult {
  const lead = `The key ${key} was started at ${startedAt(earlier)}`;
  if (earlier.state === 'acknowledged') {
    const status = earlier.exitStatus ?? 0;
    return {
      kind: 'skipped',
      status,
      message: `${lead} and ended with status ${status}. It is not run again.`,
    };
  }
  const advice = isUnderway(earlier)
    ? `It is still running, in process ${earlier.owner}.`
    : howToSettle(root, earlier);
  return { kind: 'unknown', message: `${lead}, and its outcome is UNKNOWN. ${advice}` };
}

async function runCommand(root: Root, own: NewSlot, request: OnceRequest): Promise<OnceResult> {
  const [program, ...args] = request.command;
  const child = execa(program, args, {
    cwd: request.cwd,
    env: root.env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
    forceKillAfterDelay: false,
  });
  request.signal.addEventListener('abort', () => child.kill());
  const { exitCode: status, signal, code } = await child;
  return withTable(root, (table) => {
    if (child.pid === undefined) {
      const slot = table.get(own.slot);
      if (slot?.callId === own.callId) table.release(slot);
      const cause = code === 'ENOENT' ? 'no such program' : code;
      const message = `Cannot start ${program}: ${cause}. The key ${request.key} is still free.`;
      return { kind: 'unstarted', status: code === 'ENOENT' ? 127 : 126, message };
    }
    // A command that was told to stop, and then failed, may have stopped half-way.
    if (status === undefined || (request.signal.aborted && status !== 0)) {
      table.abandon(own);
      const message = `${program} was stopped by ${signal ?? 'a signal'}, so its outcome is UNKNOWN.`;
      return { kind: 'unknown', message: `${message} ${howToSettle(root, own)}` };
    }
    table.acknowledge(own, status);
    return { kind: 'ran', status };
  });
}

/** Runs a command unless its key has been used. The command shares this process's standard streams. */
export async function runOnce(root: Root, request: OnceRequest): Promise<OnceResult> {
  const { key, command, cwd } = request;
  const own: NewSlot = {
    slot: keySlot(checkName('key', key)),
    callId: randomUUID(),
    kind: 'once',
    tool: basename(command[0]),
    session: agents.map(({ sessions }) => root.env[sessions.sessionVariable ?? '']).find(Boolean) ?? null,
    checkout: findCheckout(cwd)?.path ?? cwd,
    owner: process.pid,
    pending: 1,
  };
  let earlier;
  try {
    earlier = withTable(root, (table) => table.consume(own));
  } catch (error) {
    return { kind: 'unknown', message: uncommitted(error).message };
  }
  if (earlier) return resultOfEarlier(root, key, earlier);
  return runCommand(root, own, request).catch((error: unknown) => ({
    kind: 'unknown',
    message: `The outcome could not be recorded, so the key ${key} stays UNKNOWN. ${describeError(error)}`,
  }));
}
