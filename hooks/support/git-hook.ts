import { writeSync } from 'node:fs';
import type { GitPlace } from '../../lib/checkout/git.ts';
import { openRoot, type Root } from '../../lib/store/root.ts';
import { describeError } from '../../lib/system/refusal.ts';
import { printable } from '../../lib/system/text.ts';

interface GitHookCall {
  root: Root;
  /** The top of the checkout, with the variables that git gave the hook. */
  place: GitPlace;
  args: string[];
}

export function say(text: string): void {
  writeSync(2, `rootbound: ${text.split('\n').map(printable).join('\n')}\n`);
}

/** Runs a git hook's parts in order. A fault in one is a warning: the others and the user's work go on. */
export function runGitHook(...parts: ((call: GitHookCall) => void | Promise<void>)[]): void {
  void (async () => {
    const { env } = process;
    for (const part of parts) {
      try {
        await part({
          root: openRoot({ env }),
          place: { cwd: process.cwd(), env },
          args: process.argv.slice(2),
        });
      } catch (error) {
        say(`warning: ${describeError(error)}`);
      }
    }
  })();
}
