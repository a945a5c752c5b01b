// One user's machine for the manual's samples: a real shell in a terminal, and the real Claude Code.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { claudeEnv, claudeProgram } from '../support/claude.ts';
import { startMessagesApi, type Step } from '../support/messages-api.ts';
import { eventually, type Sandbox } from '../support/sandbox.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';

export type Machine = Awaited<ReturnType<typeof openMachine>>;

export async function openMachine(box: Sandbox) {
  box.write('bin/claude', `#!/bin/sh\nexec '${claudeProgram}' "$@"\n`, 0o755);
  box.env.PATH = [join(box.home, '.local/bin'), box.path('bin'), box.env.PATH].join(':');
  const env = { ...claudeEnv(box), PS1: '$ ', PAGER: 'cat', npm_config_offline: 'true', LANG: 'C.UTF-8' };
  const tmux = async (...args: string[]) =>
    (await box.run(toolProgram('tmux'), ['-u', '-S', box.path('tmux'), ...args], { env })).stdout;
  await tmux('new-session', '-d', '-x', '100', '-y', '200', 'bash', '--norc', '--noprofile');
  let typed = 0;

  return {
    box,
    close: () => tmux('kill-server'),

    /** Types a command, and gives what the terminal then shows. */
    async type(command: string) {
      const done = box.path(`typed-${++typed}`);
      await tmux('send-keys', '-l', `printf '\\033[H\\033[2J'; ${command}; echo $? > ${done}\n`);
      const status = await eventually(() => statusIn(box, done), `\`${command}\` to end`, 170_000);
      const screen = await eventually(async () => {
        const text = await tmux('capture-pane', '-p', '-J');
        return /^\$ *\n*$(?![^])/m.test(text) && text;
      }, 'the prompt');
      assert.equal(status, '0', `${command}\n${screen}`);
      return screen
        .replace(/^\$\s*$(?![^])/m, '')
        .replace(/ +$/gm, '')
        .trimEnd();
    },

    /** One turn of Claude Code, whose model takes these steps. Gives what it was shown for the last. */
    async turn(cwd: string, args: string[], prompt: string, steps: Step[]) {
      const queue = [...steps];
      const api = await startMessagesApi({ '': Array(100).fill(() => queue.shift() ?? 'Done.') });
      try {
        const words = [...args, '-p', prompt, '--permission-mode', 'manual', '--allowedTools', 'Bash,Write'];
        const result = await box.run(claudeProgram, words, { cwd, env: claudeEnv(box, api.url) });
        assert.equal(result.status, 0, result.stdout + result.stderr);
        return api.calls.at(-1)?.result ?? '';
      } finally {
        api.close();
      }
    },
  };
}

function statusIn(box: Sandbox, file: string) {
  try {
    return box.read(file).trim();
  } catch {
    return '';
  }
}

export const filesServer = toolPackage('@modelcontextprotocol/server-filesystem/dist/index.js');
