import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { createSandbox } from '../../support/sandbox.ts';

test('an install that is run in another checkout', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', {
    '.gitignore': 'node_modules/\n.venv/\ntrees/\n',
    'package.json': '{"workspaces":["web"]}',
    'package-lock.json': '{}',
    'web/package.json': '{}',
    'pyproject.toml': '',
  });
  const tree = box.worktree(main, 'app/trees/w');
  const fresh = box.worktree(main, 'fresh');
  for (const name of ['node_modules/p/index.js', '.venv/pyvenv.cfg', '.venv/bin/pip'])
    for (const top of [main, tree]) box.write(join(top, name), '');
  const me = actAs(box, 'me');
  await me.start(tree);

  await checkCommands(
    t,
    (line: string) => me.judge(tree, line),
    'deny',
    [
      'cd ../.. && npm ci',
      'cd ../../web && npm ci',
      'npm --prefix ../.. ci',
      'npm --prefix ../.. prune',
      'pnpm -C ../.. install --frozen-lockfile',
      'cd ../.. && yarn --immutable',
      'cd ../.. && uv sync',
      'cd ../.. && .venv/bin/pip uninstall -y p',
      'cd ../.. && python3 -m venv --clear .venv',
    ],
    [
      'npm ci',
      'uv sync',
      'cd ../.. && npm ci --dry-run',
      'cd ../.. && npm test',
      'cd ../.. && uv run pytest',
      'cd ../.. && uv sync --check',
      'cd ../.. && .venv/bin/pip install requests',
      'cd ../../../fresh && npm ci',
      'git worktree add ../next && cd ../next && npm ci',
      'git worktree add ../next && cd ../next && npm install && uv add requests',
    ],
  );
  await t.test('is refused where the session stands there, and the reason says what it does', async () => {
    assert.match((await me.judge(main, 'npm ci')).reason, /`npm ci` changes the packages in it\./);
  });
  await t.test('passes for a session that is not bound', async () => {
    assert.equal(await actAs(box, 'free').judge(main, `cd ${tree} && npm ci`), undefined);
  });
  await t.test('goes through on a repeat if the binding is inferred', async () => {
    const visitor = actAs(box, 'visitor');
    await visitor.start(main);
    await visitor.write(main, join(fresh, 'new.txt'));
    const answers = [await visitor.judge(main, 'npm ci'), await visitor.judge(main, 'npm ci')];
    assert.deepEqual([answers[0]?.decision, answers[1]], ['deny', undefined]);
  });
  await t.test('passes where editGuard.allow names the folder', async () => {
    box.write(join(tree, '.rootbound.json'), '{"editGuard":{"allow":["node_modules/"]}}');
    assert.equal(await me.judge(main, 'npm ci'), undefined);
  });
});
