// Short by default. `TEST_LONG=1 TEST_SEED=7 npm test -- test/faults/soak` runs it twenty times as long.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { seeded } from '../support/property.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';
import { createSession, startProxy, type World } from './soak-session.ts';

const { seed, numRuns: steps } = seeded(8);

/** Each session draws from its own sequence, so what it does is the same however the sessions interleave. */
function randomFor(lane: number) {
  let drawn = 0;
  return (below: number) =>
    createHash('sha1').update(`${seed} ${lane} ${drawn++}`).digest().readUInt32BE() % below;
}

test(`16 sessions record, route, consume and commit while things come, go and are killed (seed ${seed})`, async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', { '.gitignore': 'trees\n' });
  await box.ok(['init'], { cwd: main });
  const counts: Record<string, number> = {};
  let queue: Promise<unknown> = Promise.resolve();
  const world: World = {
    box,
    main,
    conversations: new Map(),
    commits: new Map(),
    proxies: [],
    oneAtATime: (work) => (queue = queue.then(work)) as ReturnType<typeof work>,
    count: (what) => void (counts[what] = (counts[what] ?? 0) + 1),
  };
  world.proxies.push(...Array.from({ length: 4 }, () => startProxy(world)));
  const lanes = await Promise.allSettled(
    Array.from({ length: 16 }, (_, lane) => createSession(world, lane, randomFor(lane))(steps)),
  );
  for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;
  for (const proxy of await Promise.all(world.proxies)) proxy.child.stdin.end();
  t.diagnostic(
    JSON.stringify({ ...counts, commits: world.commits.size, conversations: world.conversations.size }),
  );
  for (const what of ['where', 'pay', 'pay refused', 'kills'])
    assert.ok(counts[what] > 0, `the soak had some ${what}`);

  const ours = async () => (await box.run('ps', ['-A', '-ww', '-o', 'args='])).stdout.includes(box.dir);
  await eventually(async () => !(await ours()), 'every process to end');
  // The first finishes a carry that was killed, and the second makes the next.
  for (const _ of [1, 2]) await box.ok(['prune']);

  const paid = box.read('paid').trim().split('\n');
  assert.deepEqual(
    paid.filter((line, index) => paid.indexOf(line) !== index),
    [],
    'no slot ran twice',
  );
  const sessions = await box.json(['sessions', '--all']);
  assert.equal(sessions.length, world.conversations.size);
  for (const { id, cwd, transcript } of sessions) {
    const { text, home } = world.conversations.get(id);
    assert.ok(box.read(transcript).startsWith(text), `no byte of ${transcript} was lost`);
    assert.equal(cwd, home);
  }
  for (const [commit, id] of world.commits)
    assert.ok(box.git(main, 'notes', '--ref=rootbound', 'show', commit).includes(id));
  const names = fs.readdirSync(box.dir, { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    names.filter((name) => /\.rootbound-(tmp|partial|leaving|old)$|\.lock$|^tmp\/./.test(name)),
    [],
  );
});
