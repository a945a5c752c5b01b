import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandOutcome } from '../../agents/contract/events.ts';
import type { Environment } from '../../system/environment.ts';
import { startServer } from '../proxy/server-process.ts';

export interface ShellResult {
  /** Standard output and standard error, in the order they were written. */
  output: string;
  /** How it ended, unless that was with status 0. */
  failure: string | undefined;
  outcome: CommandOutcome;
  cwd: string | undefined;
}

export interface Shell {
  run(command: string, timeoutMs: number, signal: AbortSignal): Promise<ShellResult>;
  stop(): Promise<void>;
}

const KEPT_AT_EACH_END = 15_000;
const DRAIN_MS = 500;

// The command comes on standard input. Standard error joins the output, which frees its pipe for the last cwd.
const WRAPPER = [
  'exec 97>&2 2>&1',
  `IFS= read -r -d '' rootbound_command`,
  `trap '{ set +x; printf "%s\\0" "$PWD" >&97; } 2>/dev/null' EXIT`,
  'eval "$rootbound_command"',
].join('; ');

/** Keeps the start and the end of any amount of text. */
class CappedText {
  private head = '';
  private tail = '';
  private length = 0;

  add(text: string): void {
    const room = KEPT_AT_EACH_END - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-KEPT_AT_EACH_END);
    this.length += text.length;
  }

  toString(): string {
    const dropped = this.length - this.head.length - this.tail.length;
    return this.head + (dropped > 0 ? `\n[Cut off: ${dropped} characters left out]\n` : '') + this.tail;
  }
}

/** Starts bash, for one command. `stop` ends whatever that has left running, and so does this process's death. */
export async function startShell(cwd: string, env: Environment): Promise<Shell> {
  const bash = await startServer({ command: 'bash', args: ['-c', WRAPPER], cwd, env: { ...env, PWD: cwd } });
  const [output, report] = [new CappedText(), new CappedText()];
  bash.stdout.setEncoding('utf8').on('data', (text: string) => output.add(text));
  bash.stderr.setEncoding('utf8').on('data', (text: string) => report.add(text));
  const drained = Promise.allSettled([finished(bash.stdout), finished(bash.stderr)]);
  return {
    stop: () => bash.stop(),
    async run(command, timeoutMs, signal) {
      bash.stdin.end(command);
      const timeout = AbortSignal.timeout(timeoutMs);
      const ending = await Promise.race([
        bash.exited,
        once(timeout, 'abort').then(() => `timed out after ${timeoutMs / 1000} s`),
        once(signal, 'abort').then(() => 'was cancelled'),
      ]);
      // A job in the background keeps the pipes open.
      await Promise.race([drained, sleep(DRAIN_MS)]);
      const status = /^exited with status (\d+)$/.exec(ending)?.[1];
      return {
        output: output.toString(),
        failure: ending === 'exited with status 0' ? undefined : ending,
        outcome: status === undefined ? { kind: 'lost' } : { kind: 'finished', status: Number(status) },
        cwd: report.toString().split('\0').at(-2),
      };
    },
  };
}
