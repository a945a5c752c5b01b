// What Codex and pi keep by path, besides their sessions. The first run, before anything moves, is the control.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { withCodexServer } from '../support/codex-server.ts';
import { runCodex } from '../support/codex.ts';
import { createGitBox } from '../support/commits.ts';
import { runPi } from '../support/pi.ts';
import { createSandbox, type Sandbox } from '../support/sandbox.ts';
import { codexRows } from '../support/stores.ts';
import { toolPackage, toolProgram } from '../support/tools.ts';

async function assertFollows(box: Sandbox, app: string, works: (cwd: string) => Promise<boolean>) {
  const [plain, copy, shop] = ['plain', 'copy', 'shop'].map((name) => box.path(name));
  assert.ok(await works(app), 'before anything moves');
  fs.renameSync(app, plain);
  assert.ok(!(await works(plain)), 'with no carry');
  fs.renameSync(plain, app);
  await box.ok(['cp', app, copy]);
  await box.ok(['mv', app, shop]);
  for (const cwd of [copy, shop]) assert.ok(await works(cwd), cwd);
}

test("Codex still runs a project's trusted hooks after cp and mv", async (t) => {
  const box = createSandbox(t);
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo HOOK-RAN' }] }] };
  const app = box.repo('app', { '.codex/hooks.json': JSON.stringify({ hooks }) });
  const config = box.write('home/.codex/config.toml', `[projects."${app}"]\ntrust_level = "trusted"\n`);
  await withCodexServer(box, async (ask) => {
    const [{ key, currentHash }] = (await ask('hooks/list', { cwds: [app] })).data[0].hooks;
    fs.appendFileSync(config, `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
  });
  await assertFollows(box, app, async (cwd) => (await runCodex(box, { cwd })).sent('HOOK-RAN'));
});

test("pi under its new name still loads a project's .pi after cp and mv, and its commits are linked", async (t) => {
  const box = createGitBox(t);
  const app = box.repo('app', { '.pi/APPEND_SYSTEM.md': 'FROM-THE-PROJECT' });
  box.write('home/.pi/agent/trust.json', JSON.stringify({ [app]: true }));
  const through = [toolProgram('node'), toolPackage('@earendil-works/pi-coding-agent/dist/bundle/cli.js')];
  await assertFollows(box, app, async (cwd) => (await runPi(box, { cwd, through })).sent('FROM-THE-PROJECT'));

  const cwd = box.path('shop');
  await box.ok(['init'], { cwd });
  const command = 'git commit --quiet --allow-empty -m Work; echo $PI_SESSION_ID';
  const { output: id } = await runPi(box, { cwd, through, args: ['-c'], command });
  assert.deepEqual(box.linked(cwd), [id]);
  assert.equal((await box.json(['sessions'], { cwd }))[0].id, id);
});

test('a Codex thread with an edited prompt is listed once, and continues after cp and mv', async (t) => {
  const box = createSandbox(t);
  const [app, copy, shop] = [box.repo('app'), box.path('copy'), box.path('a-longer-name')];
  const { id: threadId } = await runCodex(box, { cwd: app, prompt: 'THE-START' });
  await runCodex(box, { cwd: app, prompt: 'TAKEN-BACK', args: ['resume', threadId] });
  await withCodexServer(box, async (ask) => {
    await ask('thread/resume', { threadId });
    const { data: turns } = await ask('thread/turns/list', { threadId, sortDirection: 'desc' });
    await ask('thread/revert', { threadId, beforeTurnId: turns[0].id });
  });

  async function assertContinues(cwd: string) {
    const sessions = await box.json(['sessions', 'THE-START'], { cwd });
    assert.deepEqual(
      sessions.map(({ title }) => title),
      ['THE-START'],
    );
    assert.match(sessions[0].transcript, /_[\da-f-]{36}\.jsonl$/);
    const turn = await runCodex(box, { cwd, args: ['resume', '--last'], command: 'touch here && pwd -P' });
    assert.deepEqual(
      [turn.id, turn.sent('THE-START'), turn.sent('TAKEN-BACK'), turn.output],
      [sessions[0].id, true, false, cwd],
      turn.stderr,
    );
    assert.ok(fs.existsSync(join(cwd, 'here')));
  }
  const rows = codexRows(box);
  await box.ok(['cp', app, copy]);
  await box.ok(['undo', '-C', copy]);
  assert.deepEqual(codexRows(box), rows);
  // No turn has followed the edit yet.
  assert.equal((await box.json(['cp', app, copy])).counts.codex, 1);
  await assertContinues(copy);
  await assertContinues(app);
  assert.equal((await box.json(['mv', app, shop])).counts.codex, 1);
  await assertContinues(shop);
});
