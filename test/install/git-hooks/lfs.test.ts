import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { commitFile, createGitBox } from '../../support/commits.ts';
import { useTools } from '../../support/hook-tools.ts';
import { fingerprint } from '../../support/sandbox.ts';

const box = createGitBox({ after });
useTools(box, 'git-lfs');

const LAYOUTS = {
  '.git/hooks': '',
  'a hooks folder of its own': 'mkdir own; git config core.hooksPath own',
  'a symlinked hook beside it': 'ln -s /usr/bin/true .git/hooks/pre-commit',
};

async function lfsRepo(script: string) {
  const app = box.newRepo({ '.gitignore': 'own\n' });
  await box.sh(
    app,
    `git init -q --bare ../"\${PWD##*/}.git"; git remote add origin "file://$PWD.git"; ${script}`,
  );
  return app;
}

async function assertUploads(app: string) {
  await box.sh(app, 'git push -q origin main');
  assert.equal(Object.keys(fingerprint(`${app}.git/lfs/objects`)).length, 1);
}

async function assertBothWork(app: string) {
  await box.sh(app, 'git lfs install; git lfs track big; git add .gitattributes');
  const { id, env } = box.session(app);
  const trace = box.write('trace', '');
  await box.sh(app, commitFile('big'), { ...env, GIT_TRACE: trace });
  assert.match(box.read(trace), /git-lfs post-commit/);
  assert.deepEqual([box.linked(app), await box.refuses(app)], [[id], true]);
  await assertUploads(app);
  assert.deepEqual(
    (await box.status(app)).map(({ level }) => level),
    ['ok'],
  );
}

for (const [name, script] of Object.entries(LAYOUTS)) {
  test(`LFS that was there first, with ${name}, still installs and uploads`, async () => {
    const app = await lfsRepo(script);
    await box.sh(app, 'git lfs install');
    const hooks = () => fingerprint(app, /^\.git\/(?!hooks|config$)/);
    const before = hooks();
    await box.install(app);
    assert.equal((await box.install(app)).steps[0].changed, false);
    await box.uninstall(app);
    assert.deepEqual(hooks(), before);
    await box.install(app);
    await assertBothWork(app);
  });

  test(`for LFS that comes later, with ${name}, status gives the commands`, async () => {
    const app = await lfsRepo(script);
    await box.install(app);
    assert.equal((await box.status(app))[0].level, 'ok');
    assert.equal((await box.trySh(app, 'git lfs install')).status, 2);
    const [{ message, next }] = await box.status(app);
    assert.match(message, /Git LFS could not install/);
    await box.sh(box.dir, next);
    await assertBothWork(app);
  });
}

test('LFS that could not add its pre-push behind a redirect uploads all the same', async () => {
  const app = await lfsRepo(LAYOUTS['a hooks folder of its own']);
  await box.install(app);
  await box.trySh(app, `git lfs install || git lfs track big; git add .gitattributes; ${commitFile('big')}`);
  await assertUploads(app);
});

test("status never offers to force LFS over a hook of the user's", async () => {
  const app = await lfsRepo('');
  await box.install(app);
  fs.appendFileSync(join(app, '.git/hooks/post-merge'), 'echo mine\n');
  assert.equal((await box.trySh(app, 'git lfs install')).status, 2);
  assert.deepEqual(
    (await box.status(app)).map(({ level }) => level),
    ['ok'],
  );
});
