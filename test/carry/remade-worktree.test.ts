import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createGitBox } from '../support/commits.ts';
import { claudeSession, startSession } from '../support/stores.ts';

for (const command of ['resume', 'import']) {
  test(`under husky, a worktree that ${command} makes again refuses a transcript`, async (t) => {
    const box = createGitBox(t);
    const app = box.repo('app', { '.husky/pre-commit': 'true\n', '.gitignore': 'trees\n' });
    await box.husky(app);
    await box.install(app);
    const tree = box.worktree(app, 'app/trees/feat');
    const session = claudeSession(box, tree);
    box.write(session.transcript, box.read(session.transcript).replace('"main"', '"feat"'));
    await startSession(box, session);
    await box.ok(['export', box.path('bundle.tgz'), '-C', app]);
    box.git(app, 'worktree', 'remove', '--force', tree);
    if (command === 'import') {
      await box.run('rm', [session.transcript]);
      await box.ok(['import', box.path('bundle.tgz'), '-C', app]);
    } else {
      box.write('clients/claude', '#!/bin/sh\n', 0o755);
      const env = { PATH: `${box.path('clients')}:${box.env.PATH}` };
      await box.ok(['resume', session.id, '--worktree', '-C', app], { env });
    }
    assert.ok(await box.refuses(tree));
  });
}
