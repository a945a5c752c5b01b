// Ten times the size means ten times the records, worktrees and bytes in a call.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { recordCwd } from '../../lib/store/cwd-records.ts';
import { FILESYSTEM_SERVER } from '../demo/story.ts';
import { connect, PROBE } from '../mcp/proxy/connect.ts';
import { recordedCall } from '../routing/calls.ts';
import { claudeCommand, runClaude } from '../support/claude.ts';
import { createSandbox, repository, type Sandbox } from '../support/sandbox.ts';
import {
  type Benchmark,
  elapsed,
  emptyNodeStart,
  type Figure,
  interleaved,
  median,
  runSync,
} from './measure.ts';

/** Such a call waits for `git status`, so the targets for a call that destroys nothing are not its. */
const SAVED = 'over a file, with its save point';

const milliseconds = (...values: number[]) =>
  `${values.map((value) => value.toPrecision(3)).join(' against ')} ms`;

function busyProject(box: Sandbox, scale: number) {
  const content = 'A line of forty bytes, as in some code.\n'.repeat(100 * scale);
  const main = box.repo('app', { 'src/a.txt': content });
  const worktrees = Array.from({ length: 3 * scale }, (_, index) =>
    box.worktree(main, `app/.claude/worktrees/w${index}`),
  );
  for (let index = 0; index < 100 * scale; index++) {
    recordCwd(box.root, { sessionId: `earlier-${index}` }, main);
    recordedCall(box, main);
  }
  return { main, worktree: worktrees[0], content };
}

async function hookAlone(box: Sandbox, { worktree, content }): Promise<Figure[]> {
  const script = [process.execPath, join(repository, 'dist/hooks/pre-tool-use.cjs')];
  const job =
    ([program, ...args]: string[], tool: string, file = 'src/new.txt') =>
    (round: number) => {
      const payload = {
        hook_event_name: 'PreToolUse',
        session_id: 's1',
        cwd: worktree,
        tool_name: tool,
        tool_use_id: `toolu_${args.length}_${round}`,
        tool_input: { file_path: join(worktree, file), content },
      };
      assert.equal(
        runSync(box, program, args, { input: JSON.stringify(payload), env: { CLAUDE_PID: '1' } }),
        '',
      );
    };
  const installed = [hookLauncherPath(box.root), 'pre-tool-use'];
  const { empty, ...times } = await interleaved(151, {
    empty: emptyNodeStart(box),
    'Hook: record an MCP call': job(script, 'mcp__files__write_file'),
    'Hook: guard an edit': job(script, 'Write'),
    'Hook: record an MCP call, through the launcher': job(installed, 'mcp__files__write_file'),
    'Hook: guard an edit, through the launcher': job(installed, 'Write'),
    [`Hook: a Write ${SAVED}`]: job(installed, 'Write', 'src/a.txt'),
    [`Hook: an MCP write ${SAVED}`]: job(installed, 'mcp__files__write_file', 'src/a.txt'),
  });
  return Object.entries(times).map(([what, time]) => ({
    what,
    value: time / empty,
    unit: 'Node starts',
    target: what.endsWith(SAVED) ? undefined : 1.15,
    detail: milliseconds(time, empty),
  }));
}

/** One session takes turns between a call with rootbound's hook, and one with an empty Node script as its hook. */
async function hookInClient(box: Sandbox, { main, content }): Promise<Figure[]> {
  const settings = JSON.parse(box.read(join(box.config, 'settings.json')));
  const ours = settings.hooks.PreToolUse.find(({ matcher }) => matcher.includes('mcp__'));
  const empty = { type: 'command', command: process.execPath, args: [box.write('empty.cjs', '')] };
  const PreToolUse = [
    { ...ours, matcher: 'mcp__probe__look' },
    { matcher: 'mcp__probe__plain', hooks: [empty] },
  ];
  box.write(join(box.config, 'settings.json'), JSON.stringify({ hooks: { PreToolUse } }));
  await claudeCommand(box, ['mcp', 'add', 'probe', '--', ...PROBE], { cwd: main });
  const tools = ['look', 'plain', 'save'];
  const input = { content, result: { content: [{ type: 'text', text: 'done' }] } };
  const moments = [];
  const steps = Array.from({ length: 31 * tools.length + 1 }, (_, index) => () => {
    moments.push(performance.now());
    return { name: `mcp__probe__${tools[index % tools.length]}`, input };
  });
  const { calls } = await runClaude(box, { cwd: main, steps, allow: ['mcp__probe'] });
  assert.deepEqual(new Set(calls.map(({ result }) => result)), new Set(['done']));
  const turns = moments.slice(1).map((moment, index) => moment - moments[index]);
  const [hooked, baseline, bare] = tools.map((_, tool) =>
    median(turns.filter((__, index) => index % tools.length === tool)),
  );
  return [
    {
      what: 'Hook: a turn with an MCP call in the real client',
      value: hooked / baseline,
      unit: 'x with an empty Node hook',
      detail: `${milliseconds(hooked, baseline)}; ${milliseconds(bare)} with no hook`,
    },
  ];
}

async function proxyOverhead(box: Sandbox, { main, worktree, content }): Promise<Figure[]> {
  const server = [process.execPath, FILESYSTEM_SERVER, '.'];
  const [direct, proxy] = await Promise.all(
    [true, false].map((isDirect) => connect(box, main, { server, direct: isDirect })),
  );
  const read = (cwd) => ({ cwd, name: 'read_text_file', input: () => ({ path: 'src/a.txt' }) });
  const write = (path) => ({ cwd: worktree, name: 'write_file', input: () => ({ path: path(), content }) });
  let made = 0;
  const cases = {
    'a read in the workspace': read(main),
    'a read in a worktree': read(worktree),
    [`a write ${SAVED}`]: write(() => 'src/b.txt'),
    'a guarded write in a worktree': write(() => `src/new-${made++}.txt`),
  };
  const figures = [];
  for (const [what, { cwd, name, input }] of Object.entries(cases)) {
    const times = [[], []];
    for (let round = 0; round < 600; round++) {
      for (const [index, client] of [proxy, direct].entries()) {
        // Writing the record is the hook's work, and is measured there.
        const params = client.from(cwd, input(), { name });
        const send = async () => assert.ok(!(await client.request('tools/call', params)).result.isError);
        times[index].push(await elapsed(send));
      }
    }
    const [proxied, plain] = times.map((all) => median(all.slice(100)));
    const detail = `${(proxied / plain).toPrecision(2)} x the server alone, ${milliseconds(proxied, plain)}`;
    figures.push({
      what: `Proxy: added to ${what}`,
      value: proxied - plain,
      unit: 'ms',
      target: what.endsWith(SAVED) ? undefined : 1,
      detail,
    });
  }
  for (const { child } of [direct, proxy]) child.stdin.end();
  await Promise.all([direct.done, proxy.done]);
  return figures;
}

export const measure: Benchmark = async (scale) => {
  const box = createSandbox();
  try {
    const project = busyProject(box, scale);
    await box.ok(['init']);
    return [
      ...(await hookAlone(box, project)),
      ...(await hookInClient(box, project)),
      ...(await proxyOverhead(box, project)),
    ];
  } finally {
    box.remove();
  }
};
