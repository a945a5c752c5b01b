// What users stored with a released version opens, whole, in every later one. The archives are never changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectStanding } from '../../lib/checkout/project-mark.ts';
import { findProject } from '../../lib/checkout/project.ts';
import { readConfig } from '../../lib/store/config.ts';
import { readCwd } from '../../lib/store/cwd-records.ts';
import { readRegistry } from '../../lib/store/registry.ts';
import { rootStanding } from '../../lib/store/root-mark.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeProjects } from '../support/stores.ts';
import { unpack } from './unpack.ts';

for (const name of ['release-0.1.0.tar.gz', 'release-0.2.0.tar.gz', 'release-0.3.0.tar.gz']) {
  test(`${name}: the marks, the settings, the records and the registry are read`, async (t) => {
    const { box, ids } = unpack(t, name);
    const shop = box.path('shop');
    assert.deepEqual(
      [rootStanding(box.root).kind, projectStanding(findProject(shop)).kind],
      ['live', 'live'],
    );
    assert.equal(readConfig(box.root).editGuard.mode, 'ask');
    assert.equal(readCwd(box.root, { sessionId: ids[1] }), join(shop, 'src'));
    const { projects, damage } = readRegistry(box.root);
    assert.deepEqual([damage, new Set(projects[0].sessions.map(({ id }) => id))], [undefined, new Set(ids)]);
    assert.deepEqual(
      (await box.json(['sessions', '-C', shop])).map(({ id }) => id),
      ids.toReversed(),
    );
  });

  test(`${name}: slots keep their meaning, and a commit its link`, async (t) => {
    const { box, ids } = unpack(t, name);
    const slots = await box.json(['slots']);
    assert.deepEqual(
      slots.map(({ kind, state }) => `${kind} ${state}`),
      ['shell consumed', 'once acknowledged', 'once consumed'],
    );
    for (const [key, status] of [
      ['finished', 3],
      ['lost', 75],
    ] as const) {
      assert.equal((await box.rootbound(['once', key, '--', 'true'])).status, status);
    }
    const retry = {
      session_id: ids[0],
      cwd: slots[0].checkout,
      tool_name: 'Bash',
      tool_use_id: 'toolu_2',
      tool_input: { command: 'git push' },
    };
    assert.equal((await box.hook('pre-shell', retry)).reply.hookSpecificOutput.permissionDecision, 'ask');
    const [linked] = (await box.json(['why', 'HEAD', '-C', 'shop'])).sessions;
    assert.deepEqual([linked.id, fs.existsSync(linked.transcript)], [ids[0], true]);
  });

  test(`${name}: an unfinished carry is finished, and a finished one is undone`, async (t) => {
    const { box, ids } = unpack(t, name);
    assert.equal((await box.json(['mv', 'notes', 'diary'])).resumed, true);
    assert.equal((await box.json(['sessions', '-C', 'diary'])).length, 1);
    await box.ok(['undo', '-C', 'shop']);
    assert.deepEqual(
      (await box.json(['sessions', '-C', 'app'])).map(({ id }) => id),
      ids.toReversed(),
    );
    assert.equal(box.git(box.path('far-app'), 'rev-parse', '--git-common-dir'), box.path('app/.git'));
  });

  test(`${name}: its install is upgraded, and then removed without a trace`, async (t) => {
    const { box } = unpack(t, name);
    await box.ok(['init', '-C', 'shop']);
    await box.ok(['uninstall']);
    assert.equal(box.read('home/.claude/settings.json'), '{\n  "model": "opus"\n}\n');
    assert.deepEqual(claudeProjects(box)[box.path('shop')].mcpServers.db, {
      command: 'db',
      args: [box.path('shop/data')],
    });
    assert.deepEqual(fs.readdirSync(box.path('shop/.git/hooks')), []);
  });
}

for (const name of ['release-0.2.0.tar.gz', 'release-0.3.0.tar.gz']) {
  const boundTo = async (box, project, id) =>
    (await box.json(['bind', '--session', id, '-C', project])).worktree;

  test(`${name}: a session is still bound`, async (t) => {
    const { box, ids } = unpack(t, name);
    assert.equal(await boundTo(box, 'shop', ids[1]), box.path('far-app'));
  });

  test(`${name}: its bundle is imported on another machine`, async (t) => {
    const { box, ids } = unpack(t, name);
    const laptop = createSandbox(t);
    laptop.git(laptop.dir, 'clone', '--quiet', box.path('shop'), 'clone');
    await laptop.ok(['import', box.path('sessions.tgz'), '-C', 'clone']);
    const arrived = await laptop.json(['sessions', '-C', 'clone']);
    assert.deepEqual(new Set(arrived.map(({ id }) => id)), new Set(ids));
    assert.equal(await boundTo(laptop, 'clone', ids[1]), laptop.path('clone/.claude/worktrees/far-app'));
    assert.equal((await laptop.json(['why', 'HEAD', '-C', 'clone'])).sessions[0].id, ids[0]);
  });

  test(`${name}: what it installed for other clients is removed`, async (t) => {
    const { box } = unpack(t, name);
    const added = [
      'home/.codex/hooks.json',
      'home/.config/opencode/plugins/rootbound.js',
      'home/.pi/agent/extensions/rootbound.js',
    ];
    const present = () => added.filter((path) => fs.existsSync(box.path(path)));
    assert.deepEqual(present(), added);
    assert.match(box.read('home/.gemini/settings.json'), /"mcp"/);
    await box.ok(['uninstall']);
    assert.deepEqual(present(), []);
    assert.equal(box.read('home/.gemini/settings.json'), '{ "mcpServers": { "db": { "command": "db" } } }\n');
  });
}

for (const name of ['release-0.3.0.tar.gz']) {
  test(`${name}: its save point gives back the file that was deleted`, async (t) => {
    const { box } = unpack(t, name);
    await box.ok(['restore', '-C', 'shop']);
    assert.equal(box.read('shop/draft.txt'), 'Never committed\n');
  });

  test(`${name}: its choice against a default of init still holds`, async (t) => {
    const { box } = unpack(t, name);
    await box.ok(['init', '-C', 'shop']);
    assert.doesNotMatch(box.read('home/.claude/settings.json'), /cleanupPeriodDays/);
  });
}
