// One session that wanders through five checkouts, and asks two unchanged MCP servers at each stop where it is.
import assert from 'node:assert/strict';
import { dirname, join, relative } from 'node:path';
import { bash, claudeCommand, IN_BACKGROUND, isolatedSubagent, runClaude } from '../support/claude.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { rgPath, toolPackage } from '../support/tools.ts';

export const FILESYSTEM_SERVER = toolPackage('@modelcontextprotocol/server-filesystem/dist/index.js');

/** Makes the project, with a hand-made worktree, and configures both servers as a user would. */
export async function setUpProject(box: Sandbox) {
  const app = box.repo('app', { 'README.md': 'An app\n', '.gitignore': '.claude/\ntrees/\nwhere.txt\n' });
  box.worktree(app, 'app/trees/by-hand');
  const add = (...words: string[]) => claudeCommand(box, ['mcp', 'add', ...words], { cwd: app });
  await add('files', '--', 'node', FILESYSTEM_SERVER, app);
  const path = `PATH=${dirname(rgPath)}:${box.env.PATH}`;
  await add('grep', '--env', path, '--', 'node', toolPackage('mcp-ripgrep/dist/index.js'));
  return app;
}

export interface Answer {
  stop: string;
  server: string;
  /** Checkouts, relative to the project. */
  expected: string;
  actual: string;
  /** All that the model was shown. */
  shown: string;
}

export async function tellStory(box: Sandbox, app: string): Promise<Answer[]> {
  const idOf = (stop: string, part: string) => `${stop.replace(/\W/g, '_')}-${part}`;
  const stops: string[] = [];
  const visit = (stop: string) => {
    stops.push(stop);
    return [
      { ...bash('pwd | tee where.txt'), id: idOf(stop, 'shell') },
      [
        { name: 'mcp__files__read_text_file', input: { path: 'where.txt' }, id: idOf(stop, 'files') },
        { name: 'mcp__grep__search', input: { pattern: '/', path: 'where.txt' }, id: idOf(stop, 'grep') },
      ],
    ];
  };
  const first = await runClaude(box, {
    cwd: app,
    steps: [
      ...visit('launch'),
      bash('cd trees/by-hand'),
      ...visit('cd into a worktree'),
      bash(`cd ${app}`),
      { name: 'EnterWorktree', input: { name: 'feature' } },
      ...visit('EnterWorktree'),
    ],
  });
  const continued = [
    ...visit('--continue'),
    { name: 'ExitWorktree', input: { action: 'keep' } },
    ...visit('ExitWorktree'),
  ];
  const [mark, questions] = visit('parent of subagents');
  const second = await runClaude(box, {
    // The client files a session under the folder where it ended.
    cwd: join(app, '.claude/worktrees/feature'),
    args: ['--continue'],
    steps: [
      ...continued,
      mark,
      [isolatedSubagent('one', IN_BACKGROUND), isolatedSubagent('two', IN_BACKGROUND), ...[questions].flat()],
    ],
    scripts: { one: visit('subagent one'), two: visit('subagent two') },
  });
  assert.equal(second.sessionId, first.sessionId, second.stderr);

  const shown = (id: string) =>
    [...first.calls, ...second.calls].find((call) => call.id === id)?.result ?? '';
  const checkoutIn = (text: string) => {
    const path = /\/[\w./-]+/.exec(text)?.[0];
    return path?.startsWith(app) ? relative(app, path) || 'main' : 'an error';
  };
  return stops.flatMap((stop) =>
    ['files', 'grep'].map((server) => ({
      stop,
      server,
      expected: checkoutIn(shown(idOf(stop, 'shell'))),
      actual: checkoutIn(shown(idOf(stop, server))),
      shown: shown(idOf(stop, server)),
    })),
  );
}

/** `rootbound` is the words that start it. */
export async function installRootbound(
  box: Sandbox,
  app: string,
  [program, ...rootbound]: string[],
  servers: string[],
) {
  for (const words of [['init'], ...servers.map((server) => ['wrap', server])]) {
    const { status, stderr } = await box.run(program, [...rootbound, ...words], { cwd: app });
    assert.equal(status, 0, stderr);
  }
}

/** Has a conversation in a project, moves the project with `move`, and says whether `--continue` remembers. */
export async function survivesMove(box: Sandbox, move: (from: string, to: string) => unknown) {
  const [from, to] = [box.repo('prototype'), box.path('product')];
  await runClaude(box, { cwd: from, prompt: 'The release is called Juniper.' });
  await move(from, to);
  const continued = await runClaude(box, { cwd: to, prompt: 'What is it called?', args: ['--continue'] });
  return continued.sent('Juniper');
}

/** An agent in a worktree resets the main checkout, where the user has an edit that is not committed. */
export async function survivesReset(box: Sandbox, prepare: (app: string) => unknown) {
  const app = box.repo('app', { 'README.md': 'An app\n' });
  const tree = box.worktree(app, 'feature');
  const edit = 'An app, and an afternoon of work\n';
  box.write('app/README.md', edit);
  await prepare(app);
  const { calls } = await runClaude(box, { cwd: tree, steps: [bash(`git -C ${app} reset --hard`)] });
  return { kept: box.read('app/README.md') === edit, shown: calls[0].result.replaceAll(box.dir, '') };
}

/** An agent resets its own checkout, where the user has an edit that is not committed. `rescue` gives what it printed. */
export async function survivesOwnReset(
  box: Sandbox,
  prepare: (app: string) => unknown,
  rescue: (app: string) => string | Promise<string>,
) {
  const app = box.repo('app', { 'README.md': 'An app\n' });
  const edit = 'An app, and an afternoon of work\n';
  box.write('app/README.md', edit);
  await prepare(app);
  await runClaude(box, { cwd: app, steps: [bash('git reset --hard')] });
  assert.notEqual(box.read('app/README.md'), edit);
  const shown = (await rescue(app)).replaceAll(box.dir, '');
  return { kept: box.read('app/README.md') === edit, shown };
}
