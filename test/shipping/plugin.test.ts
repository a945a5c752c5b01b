import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { HOOK_SCRIPTS } from '../../lib/agents/contract/events.ts';
import { pluginHooks } from '../../lib/install/hooks.ts';
import { bash, claudeCommand, runClaude } from '../support/claude.ts';
import { createSandbox, repository } from '../support/sandbox.ts';
import { installTarball } from '../support/tarball.ts';

const readJson = (name: string) => JSON.parse(fs.readFileSync(join(repository, name), 'utf8'));

test("the plugin's files agree with the hook table, the build and the package", () => {
  assert.deepEqual(
    readJson('hooks/hooks.json'),
    pluginHooks(),
    'Run `npx tsx scripts/write-plugin-hooks.ts`.',
  );
  for (const script of HOOK_SCRIPTS)
    assert.ok(fs.existsSync(join(repository, `dist/hooks/${script}.cjs`)), script);
  assert.equal(readJson('.claude-plugin/plugin.json').version, readJson('package.json').version);
});

test('the built package is a plugin', async (t) => {
  const box = createSandbox(t);
  const { folder, command } = await installTarball(box, ['--ignore-scripts']);
  for (const args of [
    ['validate', '--strict', join(folder, '.claude-plugin/plugin.json')],
    ['validate', '--strict', folder],
    ['marketplace', 'add', folder],
    ['install', 'rootbound@rootbound'],
  ]) {
    const result = await claudeCommand(box, ['plugin', ...args]);
    assert.equal(result.status, 0, result.stdout + result.stderr);
  }
  const app = box.repo('app');
  box.git(box.dir, 'init', '--quiet', '--bare', 'remote.git');
  box.git(app, 'remote', 'add', 'origin', box.path('remote.git'));
  box.worktree(app, 'app/feature');
  box.write('app/feature/README.md', 'from the worktree');

  async function checkSession(branch: string) {
    const { calls } = await runClaude(box, {
      cwd: app,
      steps: [
        bash('cd feature'),
        { name: 'mcp__plugin_rootbound_rootbound__code_search', input: { query: 'worktree' } },
        { name: 'Write', input: { file_path: join(app, 'stray.txt'), content: '' } },
        bash(`git push origin HEAD:${branch}`),
      ],
    });
    assert.match(calls[1].result, /from the worktree/);
    assert.ok(calls[2].isError && calls[2].result.includes(join(app, 'feature/stray.txt')), calls[2].result);
    assert.equal(calls[3].isError, false, calls[3].result);
    const slots = (await box.json(['slots'])).filter(({ callId }) => callId === calls[3].id);
    assert.deepEqual(
      slots.map(({ state }) => state),
      ['acknowledged'],
    );
  }

  await t.test('from a local marketplace it routes, guards and keeps the ledger, with no init', async () => {
    await checkSession('one');
    assert.equal(fs.existsSync(join(box.config, 'rootbound/bin')), false);
    const { findings } = await box.json(['status']);
    assert.equal(findings.find(({ topic }) => topic === 'hooks').level, 'ok');
  });

  await t.test('beside init, each hook still has its effect once', async () => {
    assert.equal((await box.run(command, ['init'])).status, 0);
    await checkSession('two');
  });
});
