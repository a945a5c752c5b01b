// Whatever is carried, killed, rerun and undone while a user works, what they last saved is still somewhere named.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { killedAt } from '../support/kill.ts';
import { LAYOUTS, type OddEntry, oddEntries, plant, projectIn } from '../support/odd-trees.ts';
import { seeded } from '../support/property.ts';
import { createSandbox, eventually, fingerprint, type Sandbox } from '../support/sandbox.ts';
import { claudeSession } from '../support/stores.ts';

const step = fc.record({
  verb: fc.constantFrom('mv', 'mv', 'mv', 'cp', 'cp', 'undo'),
  across: fc.constantFrom(true, true, false),
  killAt: fc.option(fc.integer({ min: 1, max: 400 }), { freq: 2 }),
  afterKill: fc.constantFrom('rerun', 'undo'),
  seed: fc.integer({ min: 1, max: 1e6 }),
});

/** Returns the folder that is carried, the way from there to its checkout, and what must not be lost. */
function prepare(box: Sandbox, layout: keyof typeof LAYOUTS, entries: OddEntry[]) {
  const filler = Array.from({ length: 60 }, (_, index) => [`z/${index}.txt`, `${index}`]);
  const app = box.path('app');
  const checkout = projectIn(box, app, layout, Object.fromEntries(filler));
  box.worktree(checkout, join(checkout, '.worktrees/near'));
  box.worktree(checkout, 'wt');
  claudeSession(box, checkout);
  fs.symlinkSync(join(checkout, 'z'), join(checkout, 'own-path'));
  const saved = new Map(plant(checkout, entries).map((content) => [content, content]));
  return { app, inner: relative(app, checkout), saved };
}

function contentsUnder(path: Buffer): string[] {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [fs.readFileSync(path, 'latin1')] : [];
  return fs
    .readdirSync(path, 'buffer')
    .flatMap((name) => contentsUnder(Buffer.concat([path, Buffer.from('/'), name])));
}

/** The user's own files and git's records of commits change under their hands; nothing else may. */
const UNTOUCHED =
  /user-|(^|\/)(\.git|app\.git|\.bare)\/(worktrees\/\w+\/)?(objects|logs|refs|index|COMMIT_EDITMSG)|caf|\uFFFD/;

test('moves, copies, kills and undos lose nothing that a busy user has saved', twoDisks, async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...(Object.keys(LAYOUTS) as (keyof typeof LAYOUTS)[])),
    // A fingerprint would wait at a pipe for ever.
    oddEntries.map((entries) => entries.filter(({ kind }) => kind !== 'pipe')),
    fc.array(step, { minLength: 3, maxLength: 4 }),
    async (layout, entries, steps) => {
      const cleanUps: (() => void)[] = [];
      const scope = { after: (cleanUp: () => void) => cleanUps.push(cleanUp) };
      try {
        const box = createSandbox(scope);
        const disks = [box.dir, otherDisk(scope)];
        const { app, inner, saved } = prepare(box, layout, entries);
        const commits: string[] = [];
        const places = [app];
        let [here, output] = [app, ''];
        for (const [index, { verb, across, killAt, afterKill, seed }] of steps.entries()) {
          const to = join(disks[Number((dirname(here) === box.dir) === across)], `app${index}`);
          const words = verb === 'undo' ? ['undo', '-C', here] : [verb, here, to];
          const original = verb === 'cp' && [here, box.path('wt')].map((top) => fingerprint(top, UNTOUCHED));
          const script = join(import.meta.dirname, '../support/busy-user.mjs');
          const user = box.start(
            process.execPath,
            [script, `${seed}${index}`, '.', join(here, inner), box.path('wt')],
            {
              cwd: join(here, inner),
            },
          );
          await eventually(() => user.output.stdout, 'the user to start');
          let result = await box.rootbound(words, killAt ? killedAt(killAt) : {});
          if (result.signal) {
            const { findings } = await box.json(['status', '--all']);
            const finish = findings.find(({ message }) => message.includes('is unfinished'))?.next;
            if (finish)
              result = await (afterKill === 'rerun' || verb === 'undo'
                ? box.run('sh', ['-c', finish])
                : box.rootbound(['undo', '-C', dirname(here)]));
          }
          user.child.stdin.end();
          output += result.stdout + result.stderr;
          assert.doesNotMatch(result.stderr, /stopped part-way/);
          for (const line of (await user.done).stdout.trim().split('\n')) {
            const { key, content, commit } = JSON.parse(line);
            if (key) saved.set(key, content);
            if (commit) commits.push(commit);
          }
          if (original)
            assert.deepEqual(
              [here, box.path('wt')].map((top) => fingerprint(top, UNTOUCHED)),
              original,
            );
          places.push(to);
          const moved = places.filter((place, at) => at === 0 || steps[at - 1].verb === 'mv');
          here = moved.findLast((place) => fs.existsSync(place));

          const named = output.match(/\S+\.left-by-rootbound[-\d]*/g) ?? [];
          const contents = new Set(
            [...places, box.path('wt'), ...named].flatMap((top) => contentsUnder(Buffer.from(top))),
          );
          assert.deepEqual(
            [...saved].filter(([, content]) => !contents.has(content)),
            [],
            `lost in ${words.join(' ')}`,
          );
          const log = box.git(box.path('wt'), 'log', '--all', '--format=%s').split('\n');
          assert.deepEqual(
            commits.filter((subject) => !log.includes(subject)),
            [],
            `lost in ${words.join(' ')}`,
          );
        }
      } finally {
        for (const cleanUp of cleanUps) cleanUp();
      }
    },
  );
  await fc.assert(property, { ...seeded(4), endOnFailure: true });
});
