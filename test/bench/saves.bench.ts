// What a save point costs, in time, memory and room.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { hookLauncherPath } from '../../lib/install/launchers.ts';
import { storeSize } from '../../lib/saves/store.ts';
import { savesIn, SESSION, sessionIn } from '../saves/support.ts';
import { createSandbox, eventually, type Sandbox } from '../support/sandbox.ts';
import {
  type Benchmark,
  elapsed,
  emptyNodeStart,
  type Figure,
  interleaved,
  peakMemory,
  runSync,
} from './measure.ts';

const ROUNDS = 15;

/** Eight files to a folder, about as in npm's packages. */
function fill(top: string, count: number) {
  for (let index = 0; index < count; index++) {
    const folder = join(top, `part${Math.floor(index / 800)}`, `module${Math.floor(index / 8)}`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(folder, `file${index}.ts`), `export const value = ${index % 500};\n`);
  }
}

const hook = (box: Sandbox, script: string, payload: object, env = {}) =>
  runSync(box, hookLauncherPath(box.root), [script], {
    input: JSON.stringify({ session_id: SESSION, ...payload }),
    env,
  });

async function savePoint(box: Sandbox, scale: number): Promise<Figure[]> {
  fill(box.folder('app'), 20_000 * scale);
  const cwd = box.repo('app');
  // Files of the index's own second are read again by every `git status` that may not write the index.
  await new Promise((wake) => setTimeout(wake, 1100));
  box.git(cwd, 'status');
  const change = () => {
    for (let index = 0; index < 5; index++) box.write(`app/part0/module0/file${index}.ts`, randomBytes(4000));
  };
  const command = { cwd, tool_name: 'Bash', tool_input: { command: 'git reset --hard' } };
  const changed = (work: () => unknown) => () => [change(), work()];
  const times = await interleaved(ROUNDS, {
    node: emptyNodeStart(box),
    status: changed(() => runSync(box, 'git', ['--no-optional-locks', 'status'], { cwd })),
    prompt: changed(() => hook(box, 'user-prompt-submit', { cwd })),
    command: changed(() => hook(box, 'pre-shell', command)),
  });
  const memory = peakMemory(box);
  changed(() => hook(box, 'pre-shell', command, memory.env))();
  assert.equal((await savesIn(box, cwd))[0].files.length, 5);
  const budget = 1.3 * times.status + 2 * times.node;
  const against = (what: string, time: number) => ({
    what: `Save point ${what}, 5 of 20,000 files changed`,
    value: time / budget,
    unit: 'x (1.3 git status + 2 Node starts)',
    target: 1,
    detail: `${time.toFixed(0)} ms; git status ${times.status.toFixed(0)}, Node ${times.node.toFixed(0)}`,
  });
  return [
    against('at a prompt', times.prompt),
    against('before `git reset --hard`', times.command),
    { what: 'Save point: memory', value: memory.megabytes(), unit: 'MB', target: 100 },
  ];
}

async function hugeCheckout(box: Sandbox, scale: number): Promise<Figure> {
  const cwd = box.repo('huge');
  fill(cwd, 50_000 * scale);
  const time = await elapsed(() => hook(box, 'user-prompt-submit', { cwd }));
  await eventually(async () => (await savesIn(box, cwd)).length > 0, 'the save in the background');
  return { what: 'A prompt among 50,000 untracked files', value: time / 1000, unit: 's', target: 2 };
}

/** In each turn one of 200 uncommitted files gets new content. */
async function growth(box: Sandbox, scale: number): Promise<Figure> {
  const [cwd, turns, size] = [box.repo('busy'), 1000, 10_000 * scale];
  const session = sessionIn(box, cwd);
  for (let index = 0; index < 200; index++) box.write(`busy/file${index}`, randomBytes(size));
  await session.prompt();
  const before = storeSize(box.root);
  for (let turn = 0; turn < turns; turn++) {
    box.write(`busy/file${turn % 200}`, randomBytes(size));
    await session.stop();
  }
  const grown = storeSize(box.root) - before;
  return {
    what: 'The store after 1,000 turns',
    value: grown / (turns * size),
    unit: 'x the content that changed',
    target: 1.1,
    detail: `${(grown / 1e6).toFixed(1)} MB`,
  };
}

export const measure: Benchmark = async (scale) => {
  const box = createSandbox();
  try {
    await box.ok(['init']);
    return [...(await savePoint(box, scale)), await hugeCheckout(box, scale), await growth(box, scale)];
  } finally {
    box.remove();
  }
};
