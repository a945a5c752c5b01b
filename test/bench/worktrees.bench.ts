// `rootbound worktrees`, and what looking for borrowed code adds to the start of a session.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { runningSession } from '../support/running.ts';
import { cli, createSandbox, repository, type Sandbox } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';
import { type Benchmark, emptyNodeStart, type Figure, interleaved, runSync } from './measure.ts';

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index);

/** A third each are untouched, have a commit that is not merged, and have uncommitted work. */
async function listing(box: Sandbox, count: number, files: number): Promise<Figure> {
  const main = box.repo(
    'app',
    Object.fromEntries(numbers(files).map((index) => [`src/${index % 40}/${index}.js`, `${index}\n`])),
  );
  const trees = numbers(count).map((index) => box.worktree(main, `tree-${index}`));
  for (const [index, tree] of trees.entries()) {
    claudeSession(box, tree);
    if (index % 3 > 0) box.write(join(tree, 'src/0/0.js'), `changed in ${index}\n`);
    if (index % 3 === 1) box.git(tree, 'commit', '-am', 'Change');
    if (index % 10 === 2) await runningSession(box, tree);
  }
  box.git(main, 'commit', '--allow-empty', '-m', 'Move on');
  box.git(trees[2], 'stash');
  const status = () => [main, ...trees].map((cwd) => runSync(box, 'git', ['status'], { cwd }));
  const times = await interleaved(7, {
    empty: emptyNodeStart(box),
    status,
    worktrees: () => runSync(box, process.execPath, [cli, 'worktrees'], { cwd: main }),
  });
  return {
    what: `worktrees, 30 of ${files} files each`,
    value: times.worktrees / (1.5 * times.status + 5 * times.empty),
    unit: 'x (1.5 git status in each + 5 Node starts)',
    target: 1,
    detail: `${times.worktrees.toFixed(0)} ms; git status in each ${times.status.toFixed(0)} ms`,
  };
}

/** The baseline is a start in a repository with no worktrees, where there is nothing to look for. */
async function start(box: Sandbox, packages: number): Promise<Figure> {
  const main = box.repo('app', {
    'package.json': '{}',
    ...Object.fromEntries(numbers(packages).map((index) => [`packages/${index}/package.json`, '{}'])),
  });
  for (const index of numbers(20 * packages)) box.folder(`app/node_modules/dependency-${index}`);
  for (const index of numbers(packages))
    fs.symlinkSync(`../packages/${index}`, join(main, `node_modules/own-${index}`));
  const [tree, alone] = [box.worktree(main, join(main, '.claude/worktrees/w')), box.repo('alone')];
  const startIn = (cwd: string) => () => {
    const input = JSON.stringify({
      hook_event_name: 'SessionStart',
      source: 'startup',
      session_id: randomUUID(),
      cwd,
    });
    const said = runSync(box, process.execPath, [join(repository, 'dist/hooks/session-start.cjs')], {
      cwd,
      input,
    });
    if (said.includes('leads to') !== (cwd === tree)) throw new Error(`In ${cwd} it said: ${said}`);
  };
  const times = await interleaved(15, {
    empty: emptyNodeStart(box),
    alone: startIn(alone),
    tree: startIn(tree),
  });
  return {
    what: 'Added to a session start, in a worktree that borrows 50 packages',
    value: (times.tree - times.alone) / times.empty,
    unit: 'Node starts',
    target: 1,
    detail: `${(times.tree - times.alone).toFixed(0)} ms`,
  };
}

async function inSandbox(work: (box: Sandbox) => Promise<Figure>) {
  const box = createSandbox();
  try {
    return await work(box);
  } finally {
    box.remove();
  }
}

export const measure: Benchmark = async (scale) => [
  await inSandbox((box) => listing(box, 30 * scale, 10)),
  await inSandbox((box) => listing(box, 30 * scale, 1000)),
  await inSandbox((box) => start(box, 50 * scale)),
];
