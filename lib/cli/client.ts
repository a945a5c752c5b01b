import { constants } from 'node:os';
import { execa } from 'execa';
import type { Launch } from '../agents/contract/sessions.ts';
import { Refusal } from '../system/refusal.ts';

/** Gives the terminal to an agent's client, and returns its exit status. */
export async function runClient(
  { command: [program = '', ...args], env }: Launch,
  cwd: string,
  input?: AsyncIterable<string | Buffer>,
): Promise<number> {
  // The terminal sends Ctrl-C to the client too, which decides what it means.
  process.on('SIGINT', () => {});
  const client = execa(program, args, {
    cwd,
    env: { ...env, PWD: cwd },
    stdio: [input ?? 'inherit', 'inherit', 'inherit'],
    reject: false,
  });
  // This process outlives the client, so that its caller can clean up.
  for (const signal of ['SIGHUP', 'SIGTERM'] as const) process.on(signal, () => client.kill(signal));
  const result = await client;
  if (result.code === 'ENOENT') throw new Refusal(`Cannot start the client: ${program} is not on PATH.`);
  return result.exitCode ?? 128 + constants.signals[result.signal ?? 'SIGKILL'];
}
