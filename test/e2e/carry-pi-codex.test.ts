import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { codexProgram, runCodex } from '../support/codex.ts';
import { piProgram, runPi } from '../support/pi.ts';
import { cli, createSandbox, eventually, fingerprint } from '../support/sandbox.ts';
import { codexRows, userFiles } from '../support/stores.ts';

const CLIENTS = {
  pi: { run: runPi, last: ['-c'], program: piProgram, headless: [] },
  codex: { run: runCodex, last: ['resume', '--last'], program: codexProgram, headless: ['exec'] },
};

for (const [agent, { run, last, program, headless }] of Object.entries(CLIENTS)) {
  const begin = async (box, cwd: string, more = {}) => {
    const first = await run(box, { cwd, prompt: 'REMEMBER-ME', ...more });
    assert.equal(first.output, cwd, first.stderr);
  };
  const assertContinues = async (box, cwd: string, more = {}, folder = cwd) => {
    const turn = await run(box, { cwd, args: last, command: 'touch written && pwd -P', ...more });
    assert.ok(turn.sent('REMEMBER-ME'), `the old history was sent\n${turn.stderr}`);
    assert.equal(turn.output, folder);
    return turn;
  };

  test(`${agent} continues after a move, and after another`, async (t) => {
    const box = createSandbox(t);
    await begin(box, box.repo('app'));
    await box.ok(['mv', 'app', 'shöp']);
    await box.ok(['mv', 'shöp', 'store']);
    await assertContinues(box, box.path('store'));
    assert.ok(!fs.existsSync(box.path('app')));
  });

  test(`${agent} continues in a copy, and leaves the original untouched`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    await begin(box, app);
    const [{ transcript }] = await box.json(['sessions'], { cwd: app });
    const before = [fingerprint(app), box.read(transcript)];
    await box.ok(['cp', 'app', 'a-copy']);
    await assertContinues(box, box.path('a-copy'), { prompt: 'ONLY-IN-COPY' });
    assert.deepEqual([fingerprint(app), box.read(transcript)], before);
    assert.equal(
      (await box.json(['carry', '--from', app, '--apply'], { cwd: box.path('a-copy') })).changed,
      0,
    );
    assert.ok(!(await assertContinues(box, app)).sent('ONLY-IN-COPY'));
  });

  test(`${agent} continues in the main checkout after its worktree is removed`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    await begin(box, box.worktree(app, 'app/trees/feature'));
    box.git(app, 'worktree', 'remove', 'trees/feature');
    assert.equal((await box.json(['carry', '--apply'], { cwd: app })).counts[agent], 1);
    await assertContinues(box, app);
  });

  test(`resume starts ${agent} in the session's own checkout, with the store that its variable names`, async (t) => {
    const box = createSandbox(t);
    const env = {
      PI_CODING_AGENT_DIR: box.path('pi'),
      CODEX_HOME: box.path('codex'),
      CODEX_SQLITE_HOME: box.folder('databases'),
      PATH: `${box.folder('clients')}:${box.env.PATH}`,
    };
    fs.symlinkSync(program, box.path('clients', agent));
    await begin(box, box.worktree(box.repo('app'), 'app/trees/feature'), { env });
    await box.ok(['mv', 'app', 'shop'], { env });
    const through = [process.execPath, cli, 'resume', '--', ...headless];
    await assertContinues(box, box.path('shop'), { env, through, args: [] }, box.path('shop/trees/feature'));
  });

  test(`a live ${agent} session is refused, with its pid`, async (t) => {
    const box = createSandbox(t);
    const app = box.repo('app');
    await begin(box, app);
    const turn = run(box, {
      cwd: app,
      args: last,
      command: 'touch started; until [ -e finish ]; do sleep 0.05; done',
    });
    await eventually(() => fs.existsSync(join(app, 'started')), 'the command to start');
    const refusal = await box.rootbound(['mv', 'app', 'shop']);
    const pid = new RegExp(`The ${agent} session \\S+ is live in ${app}, as pid (\\d+)`).exec(
      refusal.stderr,
    )?.[1];
    const owner = await box.run('ps', ['-o', 'args=', '-p', pid ?? '0']);
    box.write('app/finish', '');
    await turn;
    assert.equal(refusal.status, 1);
    assert.equal(/daemon still holds.*a minute/.test(refusal.stderr), agent === 'codex');
    assert.match(owner.stdout, new RegExp(agent), refusal.stderr);
    await box.ok(['mv', 'app', 'shop']);
  });
}

test("pi's one flat folder of sessions is carried too", async (t) => {
  const box = createSandbox(t);
  const env = { PI_CODING_AGENT_SESSION_DIR: box.folder('flat') };
  await runPi(box, { cwd: box.repo('app'), prompt: 'REMEMBER-ME', env });
  await box.ok(['mv', 'app', 'shop'], { env });
  await box.ok(['cp', 'shop', 'copy'], { env });
  const sessions = await box.json(['sessions', '--all'], { env });
  assert.deepEqual(sessions.map(({ cwd }) => cwd).sort(), [box.path('copy'), box.path('shop')]);
  for (const { cwd, transcript } of sessions) {
    const turn = await runPi(box, { cwd, env, args: ['--session', transcript] });
    assert.ok(turn.sent('REMEMBER-ME'));
    assert.equal(turn.output, cwd);
  }
});

for (const verb of ['mv', 'cp']) {
  test(`after ${verb} a Codex fork keeps its history, and its sandbox is writable only in the new folder`, async (t) => {
    const box = createSandbox(t);
    const [app, shop] = [box.repo('app'), box.path('a-longer-name')];
    const parent = await runCodex(box, { cwd: app, prompt: 'REMEMBER-ME' });
    const fork = await runCodex(box, { cwd: app, prompt: 'THE-FORK', args: ['fork', parent.id] });
    const rollouts = codexRows(box).map(({ rollout_path: file }) => [file, box.read(file)]);
    await box.ok([verb, app, shop]);
    for (const [file, text] of rollouts) assert.ok(box.read(file).startsWith(text), 'only appended to');

    const sessions = await box.json(['sessions'], { cwd: shop });
    assert.equal(sessions.length, 2);
    assert.equal(
      sessions.filter(({ id }) => [parent.id, fork.id].includes(id)).length,
      verb === 'mv' ? 2 : 0,
    );
    // A copy must not lean on the original's rollouts.
    if (verb === 'cp') for (const [file] of rollouts) fs.rmSync(file);
    box.folder(app);
    const { id } = sessions.find(({ title }) => title === 'THE-FORK');
    const turn = await runCodex(box, {
      cwd: shop,
      args: ['resume', id],
      command: `touch here ${app}/there 2>/dev/null; pwd -P`,
    });
    assert.ok(turn.sent('REMEMBER-ME') && turn.sent('THE-FORK'), turn.stderr);
    assert.equal(turn.output, shop);
    assert.deepEqual([fs.existsSync(join(shop, 'here')), fs.existsSync(join(app, 'there'))], [true, false]);
  });
}

test('carry makes a copied Codex store use its own rollouts', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const { id } = await runCodex(box, { cwd: app, prompt: 'REMEMBER-ME' });
  await box.run('cp', ['-R', join(box.home, '.codex'), 'store']);
  const [env, before] = [{ CODEX_HOME: box.path('store') }, fingerprint(join(box.home, '.codex'))];
  assert.equal((await box.json(['carry', '--apply'], { cwd: app, env })).changed, 1);
  assert.ok(
    (await runCodex(box, { cwd: app, env, args: ['resume', id], prompt: 'LATER' })).sent('REMEMBER-ME'),
  );
  assert.match(box.read(codexRows(box, box.path('store'))[0].rollout_path), /LATER/);
  assert.deepEqual(fingerprint(join(box.home, '.codex')), before);
});

test('one command moves the sessions of all three agents, and undo moves them back', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const turn = { cwd: app, prompt: 'REMEMBER-ME' };
  await Promise.all([runClaude(box, turn), runPi(box, turn), runCodex(box, turn)]);
  const untouched = fingerprint(box.dir, /-shm$/);
  await box.ok(['mv', 'app', 'shop', '--dry-run']);
  assert.deepEqual(fingerprint(box.dir, /-shm$/), untouched);
  const before = [codexRows(box), userFiles(box)];
  assert.deepEqual((await box.json(['mv', 'app', 'shop'])).counts, {
    sessions: 3,
    claude: 1,
    pi: 1,
    codex: 1,
  });
  assert.deepEqual((await box.json(['sessions', '-C', 'shop'])).map(({ agent }) => agent).sort(), [
    'claude',
    'codex',
    'pi',
  ]);
  await box.ok(['undo', '-C', 'shop']);
  assert.deepEqual([codexRows(box), userFiles(box)], before);

  const claude = await runClaude(box, { cwd: app, args: ['--continue'], steps: [bash('pwd -P')] });
  assert.ok(claude.sent('REMEMBER-ME') && claude.calls[0].result === app);
  for (const { run, last } of Object.values(CLIENTS)) {
    const again = await run(box, { cwd: app, args: last });
    assert.ok(again.sent('REMEMBER-ME') && again.output === app);
  }
});
