// What each client still loads and obeys after a carry. The first run, before anything moves, is the control.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesystemServer } from '../shipping/story.ts';
import { claudeCommand, runClaude } from '../support/claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { slugPath } from '../support/stores.ts';

const json = JSON.stringify;

test("Claude Code's rules, hooks, plugins and servers work after cp and mv, as they did before", async (t) => {
  const box = createSandbox(t);
  const [copy, plain, shop] = [box.path('copy'), box.path('plain'), box.path("Jo's [new] shop")];
  const app = box.repo('app', {
    'private/key': 'THE-SECRET',
    'local/key': 'THE-SECRET',
    'hook.sh': 'echo "HOOK-$1 $0"',
    'server.sh': `exec ${filesystemServer} .`,
    'market/.claude-plugin/marketplace.json': json({
      name: 'own',
      owner: { name: 'Test' },
      plugins: [{ name: 'kit', source: './kit' }],
    }),
    'market/kit/.claude-plugin/plugin.json': json({ name: 'kit' }),
    'market/kit/commands/hello.md': 'Hello',
  });
  const hooks = (name: string) => ({
    UserPromptSubmit: [{ hooks: [{ type: 'command', command: `bash ${app}/hook.sh ${name}` }] }],
  });
  box.write(
    'home/.claude/settings.json',
    json({
      permissions: { deny: [`Read(/${app}/private/**)`], allow: [`Edit(/${app}/out/**)`] },
      hooks: hooks('user'),
    }),
  );
  box.write(
    'app/.claude/settings.local.json',
    json({ permissions: { deny: [`Read(/${app}/local/**)`] }, hooks: hooks('local') }),
  );
  for (const args of [
    ['plugin', 'marketplace', 'add', join(app, 'market')],
    ['plugin', 'install', 'kit@own', '--scope', 'local'],
    ['mcp', 'add', '--scope', 'user', 'files', '--', 'sh', join(app, 'server.sh')],
  ])
    assert.equal((await claudeCommand(box, args, { cwd: app })).status, 0, args.join(' '));

  async function observe(cwd: string) {
    const read = (name: string) => ({ name: 'Read', input: { file_path: join(cwd, name, 'key') } });
    const write = { name: 'Write', input: { file_path: join(cwd, 'out', crypto.randomUUID()), content: '' } };
    const run = await runClaude(box, {
      cwd,
      allowOnly: [],
      steps: [[read('private'), read('local')], write],
    });
    const { plugins, mcp_servers: servers } = run.events.find(({ subtype }) => subtype === 'init');
    return {
      userDenies: !run.calls[0].result.includes('THE-SECRET'),
      localDenies: !run.calls[1].result.includes('THE-SECRET'),
      userAllows: !run.calls[2].isError,
      userHook: run.sent(`HOOK-user ${cwd}/hook.sh`),
      localHook: run.sent(`HOOK-local ${cwd}/hook.sh`),
      plugin: plugins.some(({ name }) => name === 'kit'),
      server: servers.some(({ name, status }) => name === 'files' && status === 'connected'),
    };
  }
  const control = await observe(app);
  assert.ok(Object.values(control).every(Boolean), json(control));

  // With no carry, each of them is lost.
  fs.renameSync(app, plain);
  const broken = await observe(plain);
  assert.ok(!Object.values(broken).some(Boolean), json(broken));
  fs.renameSync(plain, app);

  assert.match(await box.ok(['cp', app, copy]), /\.claude\/settings\.json:\d+ still names/);
  assert.deepEqual(await observe(copy), { ...control, userAllows: false, userHook: false });
  assert.deepEqual(await observe(app), control);
  assert.doesNotMatch(await box.ok(['mv', app, shop]), /home\S+ still names/);
  assert.deepEqual(await observe(shop), control);
});

test('with CLAUDE_CODE_PROJECT_DIR_NAME, a session and the memory last through mv, export and import', async (t) => {
  const [box, laptop] = [createSandbox(t), createSandbox(t)];
  const envOf = ({ config }) => ({ CLAUDE_CONFIG_DIR: config, CLAUDE_CODE_PROJECT_DIR_NAME: 'mine' });
  const [app, shop, env] = [box.repo('app'), box.path('shop'), envOf(box)];
  box.write('home/.claude/projects/mine/memory/MEMORY.md', 'PREFERS-TABS\n');
  async function assertContinues(machine, cwd: string) {
    const run = await runClaude(machine, { cwd, env: envOf(machine), args: ['--continue'] });
    assert.ok(run.sent('REMEMBER-ME'), run.stderr);
    assert.equal((await machine.json(['sessions', '-C', cwd], { env: envOf(machine) }))[0].cwd, cwd);
    assert.ok(!fs.existsSync(slugPath(machine, cwd)));
  }
  assert.ok((await runClaude(box, { cwd: app, env, prompt: 'REMEMBER-ME' })).sent('PREFERS-TABS'));
  await box.ok(['mv', app, shop], { env });
  await assertContinues(box, shop);

  const clone = laptop.path('clone');
  laptop.git(laptop.dir, 'clone', '--quiet', shop, clone);
  await box.ok(['export', box.path('bundle.tgz'), '-C', shop], { env });
  await laptop.ok(['import', box.path('bundle.tgz'), '-C', clone], { env: envOf(laptop) });
  await assertContinues(laptop, clone);
  assert.ok((await runClaude(laptop, { cwd: clone, env: envOf(laptop) })).sent('PREFERS-TABS'));
});
