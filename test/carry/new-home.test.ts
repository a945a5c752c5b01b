import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, fingerprint } from '../support/sandbox.ts';
import { claudeSession, codexSession, piSession, startSession, writeClaudeState } from '../support/stores.ts';

for (const oldHome of ['is gone', 'is still there']) {
  test(`in a copied home whose original ${oldHome}, init and status lead each session to its own project, once`, async (t) => {
    const box = createSandbox(t);
    const [app, notes] = [box.repo('home/app'), box.folder('home/notes')];
    await box.ok(['init'], { cwd: app });
    const tree = box.worktree(app, 'home/app/trees/one');
    const own = {
      app: [claudeSession(box, app), claudeSession(box, tree), piSession(box, app), codexSession(box, app)],
      shop: [claudeSession(box, box.repo('home/shop'))],
      notes: [claudeSession(box, notes)],
    };
    for (const [first] of Object.values(own)) await startSession(box, first);
    writeClaudeState(box, { [app]: { hasTrustDialogAccepted: true } });
    const home = box.path('laptop/me');
    await box.run('cp', ['-a', box.home, join(box.folder('laptop'), 'me')]);
    if (oldHome === 'is gone') fs.rmSync(box.home, { recursive: true });
    const original = () => oldHome === 'is gone' || fingerprint(box.home);
    const before = original();

    const env = { HOME: home };
    for (const name of Object.keys(own)) {
      const here = { cwd: join(home, name), env };
      await box.rootbound(['init', '--agent', 'claude'], here);
      for (let round = 0; ; round++) {
        const problem = (await box.json(['status'], here)).findings.find(({ level }) => level === 'problem');
        if (!problem) break;
        assert.ok(round < 3, JSON.stringify(problem));
        const { status, stdout, stderr } = await box.run('sh', ['-c', problem.next], here);
        assert.doesNotMatch(stdout, /still names/);
        assert.equal(status, 0, `${problem.next}\n${stderr}`);
      }
      // Another project's old path is never offered as this one's.
      assert.doesNotMatch(await box.ok(['carry'], here), /--from/);
    }
    const places = (sessions) => sessions.map(({ id, cwd }) => `${id} ${cwd.replace(box.home, home)}`).sort();
    const listed = await box.json(['sessions', '--all'], { env });
    assert.deepEqual(places(listed), places(Object.values(own).flat()));
    assert.ok(listed.every(({ cwd }) => cwd.startsWith(home)));
    assert.deepEqual(Object.keys(JSON.parse(box.read(join(home, '.claude.json'))).projects), [
      join(home, 'app'),
    ]);
    assert.equal(
      box.git(join(home, 'app/trees/one'), 'rev-parse', '--git-common-dir'),
      join(home, 'app/.git'),
    );
    assert.equal((await box.json(['status', '--all'], { cwd: join(home, 'app'), env })).ok, true);
    assert.deepEqual(original(), before);
  });
}
