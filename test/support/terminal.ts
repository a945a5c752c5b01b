// An interactive client, under a tmux server of its own.
import { randomUUID } from 'node:crypto';
import { ended } from '../mcp/proxy/connect.ts';
import { eventually, type RunOptions, type Sandbox } from './sandbox.ts';
import { toolProgram } from './tools.ts';

interface Terminal {
  /** Waits until the screen shows this, and gives the screen. */
  shows(text: RegExp): Promise<string>;
  typeAt(text: RegExp, ...keys: string[]): Promise<void>;
}

export async function inTerminal(
  box: Sandbox,
  words: string[],
  options: RunOptions,
  use: (terminal: Terminal) => Promise<void>,
) {
  const socket = box.path(`tmux-${randomUUID().slice(0, 8)}`);
  const tmux = async (...args: string[]) =>
    (await box.run(toolProgram('tmux'), ['-u', '-S', socket, ...args], options)).stdout;
  const screen = () => tmux('capture-pane', '-p');
  async function shows(text: RegExp) {
    await eventually(async () => text.test(await screen()), `${text} on the screen`);
    return screen();
  }
  const pid = await tmux('new-session', '-dP', '-F', '#{pane_pid}', '-x', '120', '-y', '80', ...words);
  try {
    await use({
      shows,
      async typeAt(text, ...keys) {
        await shows(text);
        await tmux('send-keys', ...keys);
      },
    });
  } catch (error) {
    throw new Error(`The screen showed:\n${(await screen()).trim()}`, { cause: error });
  } finally {
    await tmux('kill-server');
    await ended(Number(pid));
  }
}
