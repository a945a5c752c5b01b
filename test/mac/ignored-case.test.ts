// On a volume that ignores case.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { meanwhile } from '../support/disks.ts';
import { geminiSession } from '../support/gemini-store.ts';
import { ignoresCase, macSandbox } from '../support/mac.ts';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import {
  busyProject,
  claudeProjects,
  claudeSession,
  SESSIONS,
  slugPath,
  startSession,
  userFiles,
} from '../support/stores.ts';

const twoVolumes = {
  skip: ignoresCase.skip || (process.platform === 'darwin' && 'needs a volume that minds case'),
};

async function prepare(t) {
  const box = await macSandbox(t);
  const project = busyProject(box, 'App');
  await startSession(box, project.sessions[0]);
  return { box, ...project };
}

async function assertAllAt(box, name: string) {
  const top = box.path(name);
  const listed = await box.json(['sessions', '-C', top]);
  assert.deepEqual(
    listed.map(({ cwd }) => cwd.startsWith(top)),
    Array(5).fill(true),
  );
  assert.ok(fs.readdirSync(box.dir).includes(name));
  assert.deepEqual(Object.keys(claudeProjects(box)), ['/elsewhere', top]);
  assert.equal(box.read(slugPath(box, top, 'memory/MEMORY.md')), 'Uses tabs.\n');
  assert.ok(box.read('far-App/.git').startsWith(`gitdir: ${top}/`));
}

test('mv changes the case of a name, once, and is undone', ignoresCase, async (t) => {
  const { box } = await prepare(t);
  const before = userFiles(box);
  assert.deepEqual((await box.json(['mv', 'App', 'app'])).notes, []);
  await assertAllAt(box, 'app');
  assert.equal((await box.json(['mv', 'App', 'app'])).changed, 0);
  await box.ok(['undo', '-C', 'app']);
  assert.deepEqual(userFiles(box), before);
});

test('a change of case that is killed between its two renames is finished', ignoresCase, async (t) => {
  const { box } = await prepare(t);
  const killed = await box.rootbound(
    ['mv', 'App', 'app'],
    meanwhile(['renaming -> .*/app$', 'kill -9 $ROOTBOUND_PID']),
  );
  assert.equal(killed.signal, 'SIGKILL');
  await box.ok(['mv', 'App', 'app']);
  await assertAllAt(box, 'app');
});

test('after a plain change of case, carry brings every session along', ignoresCase, async (t) => {
  const { box } = await prepare(t);
  fs.renameSync(box.path('App'), box.path('between'));
  fs.renameSync(box.path('between'), box.path('app'));
  assert.match(await box.ok(['status', '-C', 'app']), /carry --apply/);
  assert.deepEqual((await box.json(['carry', '--apply', '-C', 'app'])).notes, []);
  await assertAllAt(box, 'app');
  await box.ok(['mv', 'APP', 'shop']);
  await assertAllAt(box, 'shop');
});

test('mv for a change of case that has been made already gives the carry to run', ignoresCase, async (t) => {
  const { box } = await prepare(t);
  fs.renameSync(box.path('App'), box.path('app'));
  const { stderr } = await box.rootbound(['mv', 'App', 'app']);
  assert.equal((await box.run('sh', ['-c', /Next: (.*)/.exec(stderr)[1]])).status, 0);
  await assertAllAt(box, 'app');
});

for (const [agent, session] of Object.entries({ ...SESSIONS, gemini: geminiSession })) {
  test(
    `a plain change of case is noticed by a ${agent} session alone, which no hook has seen`,
    ignoresCase,
    async (t) => {
      const box = await macSandbox(t);
      session(box, box.repo('App'));
      fs.renameSync(box.path('App'), box.path('app'));
      await box.ok(['carry', '--apply', '-C', 'app']);
      assert.deepEqual(
        (await box.json(['sessions', '--all'])).map(({ cwd }) => cwd),
        [box.path('app')],
      );
    },
  );
}

for (const [renamed, to] of [
  ['Code/App', 'Code/app'],
  ['Code', 'code'],
]) {
  for (const kind of ['repo', 'folder']) {
    for (const isRegistered of [true, false]) {
      const what = `${isRegistered ? 'a registered' : 'an unregistered'} ${kind}`;
      test(
        `after a plain rename of ${renamed}, mv of ${what} gives a command that strands no session`,
        ignoresCase,
        async (t) => {
          const box = await macSandbox(t);
          const session = claudeSession(box, box[kind]('Code/App'));
          if (isRegistered) await startSession(box, session);
          fs.renameSync(box.path(renamed), box.path(to));
          const { stderr } = await box.rootbound(['mv', 'code/app', 'shop']);
          const result = await box.run('sh', ['-c', /Next: (.*)/.exec(stderr)[1]]);
          assert.equal(result.status, 0, result.stderr);
          assert.deepEqual(
            (await box.json(['sessions', '--all'])).map(({ cwd }) => cwd),
            [box.path('shop')],
          );
        },
      );
    }
  }
}

for (const verb of ['mv', 'cp']) {
  test(
    `${verb} of two names that the new volume takes for one is refused before any write`,
    twoVolumes,
    async (t) => {
      const [box, mac] = [createSandbox(t), await macSandbox(t)];
      box.repo('app', { 'docs/Notes': 'upper', 'docs/notes': 'lower' });
      const before = [fingerprint(box.dir), fs.readdirSync(mac.dir)];
      const { status, stderr } = await box.rootbound([verb, 'app', mac.path('app')]);
      assert.deepEqual([status, fingerprint(box.dir), fs.readdirSync(mac.dir)], [1, ...before]);
      assert.match(stderr, /docs\/notes: the new volume takes it and \S+docs\/Notes for the same name/i);
      await box.ok([verb, 'app', 'beside']);
    },
  );
}

test(
  'a second such name that appears during a move stops it, with the project whole',
  twoVolumes,
  async (t) => {
    const [box, mac] = [createSandbox(t), await macSandbox(t)];
    const app = box.repo('app', { Notes: 'upper' });
    const { stderr } = await box.rootbound(
      ['mv', app, mac.path('app')],
      meanwhile(['/app -> .*leaving$', 'printf lower > app/notes']),
    );
    assert.match(stderr, /for the same name[^]*has its name back/);
    assert.deepEqual([box.read(join(app, 'Notes')), box.read(join(app, 'notes'))], ['upper', 'lower']);
  },
);
