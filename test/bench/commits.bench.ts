import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { addToNotes } from '../../lib/commits/notes.ts';
import { GIT_HOOKS } from '../../lib/install/git-hooks/block.ts';
import { createGitBox, jsonLines } from '../support/commits.ts';
import {
  type Benchmark,
  elapsed,
  emptyNodeStart,
  type Figure,
  interleaved,
  peakMemory,
  runSync,
} from './measure.ts';

type Box = ReturnType<typeof createGitBox>;

const ms = (value: number) => `${value.toFixed(0)} ms`;

/** Each job commits in a repository of its own. Staging is a job too, so that it is not counted. */
function committing(box: Box, name: string, cwd: string, write: (round: number) => void, env = {}) {
  return {
    [`stage ${name}`]: (round: number) => {
      write(round);
      runSync(box, 'git', ['add', '--all'], { cwd });
    },
    [name]: () =>
      runSync(box, 'git', ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false', 'commit', '-qm', 'work'], {
        cwd,
        env,
      }),
  };
}

async function ordinaryCommits(box: Box, scale: number): Promise<Figure[]> {
  const cases = [
    ['no hooks', false, 'let a = 1;'],
    ["A person's commit", false, 'let a = 1;'],
    ["An agent's commit", true, 'let a = 1;'],
    ["An agent's commit of JSON Lines", true, '{ "a": 1 }'],
    ["An agent's commit of JSON Lines with a `sessionId`", true, '{ "sessionId": "a", "type": "click" }'],
  ] as const;
  const jobs = { node: emptyNodeStart(box) };
  for (const [name, byAgent, line] of cases) {
    const app = name === 'no hooks' ? box.newRepo() : await box.hookedRepo();
    const write = (round: number) => {
      box.write(join(app, 'package.json'), JSON.stringify({ version: round }, undefined, 2));
      for (let index = 0; index < 3 * scale; index++)
        box.write(join(app, `file-${index}`), `${line}\n`.repeat(100 + round + index));
    };
    Object.assign(jobs, committing(box, name, app, write, byAgent ? box.session(app).env : {}));
  }
  const times: Record<string, number> = await interleaved(31, jobs);
  return cases.slice(1).map(([name]) => ({
    what: `${name}, added by the git hooks`,
    value: (times[name] - times['no hooks']) / times.node,
    unit: 'Node starts',
    target: 3,
    detail: `${ms(times[name])} against ${ms(times['no hooks'])}`,
  }));
}

/** Each round replays the same commits. In the repositories with rootbound's hooks, an older commit has a link. */
async function rebases(box: Box, scale: number): Promise<Figure[]> {
  const count = 100 * scale;
  const commit = (index: number) =>
    `commit refs/heads/side\ncommitter a <> 1 +0000\ndata 1\na\n${index === 0 ? 'from main\n' : ''}M 644 inline file-${index}\ndata 1\na\n`;
  const link = (cwd: string, range: string) => {
    const lines = [JSON.stringify({ version: 1, agent: 'claude', session: 'a', times: [] })];
    const commits = box.git(cwd, 'rev-list', range).split('\n');
    addToNotes(
      { cwd, env: box.env },
      commits.map((id) => ({ commit: id, lines, origins: [] })),
    );
  };
  const hooked = (range: string) => async (app: string) => {
    await box.install(app);
    link(app, range);
  };
  const cases: [name: string, prepare: (app: string) => unknown, target?: number][] = [
    ['no hooks', () => {}],
    ["A person's rebase of 100 commits", hooked('main'), 2.5],
    ["The same, of an agent's linked commits", hooked('side'), 2.5],
    [
      'The same, with a `core.hooksPath` to pass on',
      (app) => {
        box.git(app, 'config', 'core.hooksPath', '.githooks');
        return hooked('main')(app);
      },
    ],
    [
      'The same, with empty `sh` hooks in their place',
      (app) => GIT_HOOKS.map((hook) => box.write(join(app, '.git/hooks', hook), '#!/bin/sh\n', 0o755)),
    ],
  ];
  const jobs = {};
  for (const [name, prepare] of cases) {
    const cwd = box.newRepo();
    const input = Array.from({ length: count }, (_, index) => commit(index)).join('');
    runSync(box, 'git', ['fast-import', '--quiet'], { cwd, input });
    box.git(cwd, 'switch', 'side');
    await prepare(cwd);
    jobs[name] = () => runSync(box, 'git', ['-c', 'gc.auto=0', 'rebase', '-qf', 'main'], { cwd });
  }
  const times: Record<string, number> = await interleaved(7, jobs);
  return cases.slice(1).map(([what, , target]) => ({
    what,
    value: times[what] / times['no hooks'],
    unit: 'x no hooks',
    target,
    detail: `${ms(times[what])} against ${ms(times['no hooks'])}`,
  }));
}

async function manyFiles(box: Box, scale: number): Promise<Figure> {
  const app = await box.hookedRepo();
  for (let index = 0; index < 5000 * scale; index++) {
    const content =
      index % 5 === 0 ? jsonLines({ index }).repeat(200) : `export const a = ${index};\n`.repeat(100);
    box.write(join(app, `folder-${index % 100}/file-${index}`), content);
  }
  runSync(box, 'git', ['add', '--all'], { cwd: app });
  const { check } = await interleaved(5, {
    check: () => runSync(box, '.git/hooks/pre-commit', [], { cwd: app }),
  });
  return { what: 'The check of 5,000 staged files', value: check / 1000, unit: 's', target: 1 };
}

/** The file is JSON Lines whose first line never ends, of which the check reads the most. */
async function hugeFile(box: Box, scale: number): Promise<Figure[]> {
  const app = await box.hookedRepo();
  const file = box.write(join(app, 'huge'), `{"data":"${randomBytes(2 ** 20).toString('hex')}`);
  fs.truncateSync(file, 1e9 * scale);
  runSync(box, 'git', ['-c', 'core.compression=1', 'add', 'huge'], { cwd: app });
  const memory = peakMemory(box);
  const check = await elapsed(() => runSync(box, '.git/hooks/pre-commit', [], { cwd: app, env: memory.env }));
  const whole = await elapsed(() =>
    runSync(box, 'sh', ['-c', 'git cat-file blob :huge >/dev/null'], { cwd: app }),
  );
  return [
    {
      what: 'The check of a staged file of 1 GB',
      value: check / whole,
      unit: 'x reading it',
      detail: ms(check),
    },
    { what: 'Its peak memory', value: memory.megabytes(), unit: 'MB' },
  ];
}

export const measure: Benchmark = async (scale) => {
  const box = createGitBox();
  try {
    return [
      ...(await ordinaryCommits(box, scale)),
      ...(await rebases(box, scale)),
      await manyFiles(box, scale),
      ...(await hugeFile(box, scale)),
    ];
  } finally {
    box.remove();
  }
};
