// Runs the `console` blocks of the start page and the guides, in order, as one user's day.
import fs from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../lib/agents/claude/sessions/slug.ts';
import { bash, claudeCommand } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { packTarball } from '../support/tarball.ts';
import { filesServer, type Machine, openMachine } from './machine.ts';
import { readPage } from './pages.ts';

const HOME = '/home/me';
const IN_WORKTREE = '0b6a1f52-7c3e-4d18-9a40-5e2f8c7d1b93';
const IN_MAIN = '4c9e27d0-51b8-4f6a-8d13-a07be2c94f65';

interface Day {
  desktop: Machine;
  laptop: Machine;
  app: string;
  /** The session that runs the page's `agent>` lines, and what it was asked. */
  agent?: { cwd: string; args: string[]; prompt: string };
}

/** What has happened before each page's first sample. */
const SCENES: Record<string, (day: Day) => Promise<void>> = {
  async 'docs/start.md'({ desktop: { box }, app }) {
    fs.cpSync(box.path(await packTarball(box), '..'), join(box.home, 'rootbound'), { recursive: true });
    await claudeCommand(box, ['mcp', 'add', 'files', '--', 'node', filesServer, '.'], { cwd: app });
  },
  async 'docs/guides/worktrees.md'(day) {
    const cwd = join(day.app, '.claude/worktrees/retry');
    day.desktop.box.git(day.app, 'worktree', 'add', '--quiet', '-b', 'worktree-retry', cwd);
    await day.desktop.turn(cwd, ['--session-id', IN_WORKTREE], 'Retry uploads, the wifi drops', [
      bash(
        `cat > src/upload.js <<'END'\nexport const upload = (file) =>\n  retry(3, () => send(file));\nEND`,
      ),
    ]);
    day.agent = { cwd, args: ['--resume', IN_WORKTREE], prompt: 'Land it' };
  },
  async 'docs/guides/getting-work-back.md'(day) {
    const { box } = day.desktop;
    await day.desktop.turn(day.app, ['--session-id', IN_MAIN], 'Why is the build slow?', []);
    box.write(join(day.app, 'README.md'), '# app\n\nAn afternoon of writing.\n');
    box.write(join(day.app, 'notes.md'), 'Ideas\n');
    box.write(join(day.app, '.env'), 'KEY=1\n');
    day.agent = { cwd: day.app, args: ['--resume', IN_MAIN], prompt: 'Try a clean build' };
  },
  async 'docs/guides/mcp-servers.md'({ desktop: { box } }) {
    box.write(join(box.home, 'tools/notes.js'), `import(${JSON.stringify(filesServer)});\n`);
  },
  async 'docs/guides/finding-a-conversation.md'() {},
  async 'docs/guides/another-machine.md'({ desktop, laptop: { box }, app }) {
    desktop.box.git(app, 'add', '--all');
    desktop.box.git(app, 'commit', '--quiet', '--message', 'Add notes');
    desktop.box.git(app, 'init', '--quiet', '--bare', desktop.box.path('forge.git'));
    desktop.box.git(app, 'remote', 'add', 'origin', desktop.box.path('forge.git'));
    desktop.box.git(app, 'push', '--quiet', '--set-upstream', 'origin', 'main');
    box.git(box.home, 'clone', '--quiet', desktop.box.path('forge.git'), 'code/app');
    await box.ok(['init'], { cwd: join(box.home, 'code/app') });
    fs.symlinkSync(join(desktop.box.home, 'sessions.tgz'), join(box.home, 'sessions.tgz'));
  },
  async 'docs/guides/moving-a-project.md'() {},
};

export const SAMPLE_PAGES = Object.keys(SCENES);

async function outputOf({ desktop, laptop, agent }: Day, prompt: string, command: string) {
  const text =
    prompt === 'agent>'
      ? (await desktop.turn(agent.cwd, agent.args, agent.prompt, [bash(command)]))
          // What the client puts around a command's output, or a hook's words.
          .replace(/^PreToolUse:Bash hook error: |^\(Bash completed with no output\)$/, '')
          .replace(/<system-reminder>[^]*/, '')
      : await (prompt === '$' ? desktop : laptop).type(command);
  const shown = [desktop, laptop]
    .reduce(
      (rest, { box }) => rest.replaceAll(box.home, HOME).replaceAll(slugOf(box.home), slugOf(HOME)),
      text,
    )
    .trim();
  return prompt === 'agent>'
    ? shown
        .replace(/(.{1,96})(?: |$)/gm, '$1\n')
        .replace(/\n+/g, '\n')
        .trim()
    : shown;
}

async function replayBlock(day: Day, block: string) {
  const lines = [];
  for (const [line, prompt, command] of block.matchAll(/^(\$|laptop\$|agent>) (.*)$/gm))
    lines.push(line, await outputOf(day, prompt, command));
  return `\`\`\`console\n${lines.filter(Boolean).join('\n')}\n\`\`\``;
}

/** Each page, with the output that its samples have today. */
export async function replaySamples() {
  const [desktop, laptop] = [await openMachine(createSandbox()), await openMachine(createSandbox())];
  const app = desktop.box.repo('home/src/app', {
    'README.md': '# app\n',
    '.gitignore': '.env\n.claude/\n',
    'src/upload.js': 'export const upload = (file) => send(file);\n',
  });
  const day: Day = { desktop, laptop, app };
  const replayed: Record<string, string> = {};
  try {
    for (const [page, setScene] of Object.entries(SCENES)) {
      await setScene(day);
      replayed[page] = '';
      for (const part of readPage(page).split(/(```console\n[^]*?```)/))
        replayed[page] += part.startsWith('```console') ? await replayBlock(day, part) : part;
    }
    return replayed;
  } finally {
    for (const machine of [desktop, laptop]) {
      await machine.close();
      machine.box.remove();
    }
  }
}
