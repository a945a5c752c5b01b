// These clients are slow to start, so each goes through everything in one story.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { geminiProgram, runGemini } from '../support/gemini.ts';
import { twoMachines } from '../support/machines.ts';
import { opencodeEnv, opencodeProgram, runOpencode, SUBAGENT_TASK } from '../support/opencode.ts';
import { cli, createSandbox, eventually, fingerprint } from '../support/sandbox.ts';
import { jsonLines } from '../support/stores.ts';
import { inTerminal } from '../support/terminal.ts';
import { promptsBehind } from '../support/why.ts';

const FILES = { 'a.py': 'def total():\n    first = 1\n    second = 2\n', '.gitignore': 'trees\n' };
const WORDS = ['IN-WORKTREE', 'THE-EDIT', 'AFTER-MOVE', 'ONLY-COPY', 'ON-LAPTOP', 'BACK-HOME'];
const [EDITED, WRITTEN] = ['    second = count_the_invoices()', 'a whole new file of notes\n'];
const LONG_OUTPUT = 'seq 20000';

const CLIENTS = {
  gemini: {
    run: runGemini,
    program: geminiProgram,
    runsGitHooks: false,
    headless: [],
    last: ['--resume', 'latest'],
    open: (id) => ['--resume', id],
    edits: () => ({
      calls: [
        {
          name: 'replace',
          input: { file_path: 'a.py', old_string: '    second = 2', new_string: EDITED, instruction: 'x' },
        },
        { name: 'write_file', input: { file_path: 'new.txt', content: WRITTEN } },
        { name: 'run_shell_command', input: { command: LONG_OUTPUT } },
      ],
    }),
    saved: async (_, { transcript }) => fs.readFileSync(transcript),
  },
  opencode: {
    run: runOpencode,
    program: opencodeProgram,
    runsGitHooks: true,
    headless: ['run'],
    last: ['-c'],
    open: (id) => ['-s', id],
    edits: () => ({
      calls: [
        { name: 'edit', input: { filePath: 'a.py', oldString: '    second = 2', newString: EDITED } },
        { name: 'task', input: { description: 'Notes', prompt: SUBAGENT_TASK, subagent_type: 'general' } },
        { name: 'bash', input: { command: LONG_OUTPUT, description: 'Count' } },
      ],
      subagentCalls: [{ name: 'write', input: { filePath: 'new.txt', content: WRITTEN } }],
    }),
    saved: async (box, { id }) =>
      (await box.run(opencodeProgram, ['export', id], { env: opencodeEnv('http://127.0.0.1:1') })).stdout,
  },
};

for (const [agent, { run, program, runsGitHooks, headless, last, open, edits, saved }] of Object.entries(
  CLIENTS,
)) {
  test(`a session of ${agent} is found, carried and taken to another machine`, async (t) => {
    const { desktop: box, laptop, send, list } = twoMachines(t, FILES as never);
    const [app, shop, copy] = [box.project, box.path('new/shöp'), box.path('a copy')];
    for (const machine of [box, laptop]) {
      fs.symlinkSync(program, join(machine.folder('clients'), agent));
      machine.env.PATH = `${machine.path('clients')}:${machine.env.PATH}`;
    }
    box.write('home/.gemini/trustedFolders.json', JSON.stringify({ [app]: 'TRUST_FOLDER' }));

    /** A turn that must run in `cwd`. It gives the earlier prompts that the model was sent. */
    async function say(machine, cwd: string, prompt: string, more = {}) {
      const turn = await run(machine, { cwd, prompt, args: last, skipTrust: machine === laptop, ...more });
      assert.equal(turn.output, cwd, turn.stdout + turn.stderr);
      if (turn.sent(WORDS[1])) {
        const [, output] = /ull output (?:see|saved to): ([^\\"]+)/.exec(JSON.stringify(turn.requests[0]));
        assert.ok(output.startsWith(machine.home), output);
        // Gemini CLI itself deletes the saved outputs of a session that is resumed.
        if (agent === 'opencode') assert.match(machine.read(output), /^10000$/m);
      }
      return WORDS.filter((word) => turn.sent(word));
    }

    await t.test('while it is live it is neither moved nor resumed', async () => {
      const refusals = [];
      const meanwhile = async () =>
        refusals.push(await box.rootbound(['mv', app, shop]), await box.rootbound(['resume', '-C', app]));
      await say(box, box.worktree(app, join(app, 'trees/feature')), WORDS[0], { args: [], meanwhile });
      const [{ id }] = await list(box);
      assert.equal(refusals.length, 2);
      for (const { stderr } of refusals)
        assert.match(stderr, new RegExp(`ession ${id} is live in .*feature, as pid \\d`));
    });

    await t.test(
      'it comes home from a removed worktree, and search and why find what it did there',
      async () => {
        box.git(app, 'worktree', 'remove', 'trees/feature');
        assert.equal((await box.json(['carry', '--apply', '-C', app])).counts[agent], 1);
        const turn = await run(box, {
          cwd: app,
          prompt: WORDS[1],
          args: last,
          answer: 'Pelicans',
          ...edits(),
        });
        assert.ok(turn.sent(WORDS[0]), turn.stdout + turn.stderr);
        assert.deepEqual(await promptsBehind(box, app, 'a.py:3'), [WORDS[1]]);
        assert.deepEqual(await promptsBehind(box, app, 'new.txt:1'), [WORDS[1]]);
        const found = async (...words) => (await box.json(['sessions', ...words, '-C', app])).length;
        assert.deepEqual(
          [await found('pelicans', 'in-worktree'), await found('invoices'), await found('Directory')],
          [1, 0, 0],
        );
      },
    );

    await t.test(
      'after a move and its undo it goes on, and the commit check knows what it saves',
      async () => {
        await box.ok(['init', '-C', app]);
        await box.ok(['mv', app, 'elsewhere']);
        await box.ok(['undo', '-C', 'elsewhere']);
        box.write(join(app, 'saved'), await saved(box, (await list(box))[0]));
        box.git(app, 'add', 'saved');
        const refusal = new RegExp(`saved: a transcript of ${agent}`);
        assert.match((await box.run('git', ['commit', '-m', 'Yours'], { cwd: app })).stderr, refusal);
        const turn = await run(box, {
          cwd: app,
          args: last,
          skipTrust: false,
          command: 'git commit -m Leak',
        });
        assert.ok(turn.sent(WORDS[1]), turn.stdout + turn.stderr);
        assert.match(turn.output, runsGitHooks ? refusal : /create mode \d+ saved/);
        const { stdout } = await box.rootbound(['status', '-C', app]);
        assert.equal(/turns\s+git\s+hooks\s+off/.test(stdout), !runsGitHooks);
        if (!runsGitHooks) box.git(app, 'reset', '--soft', 'HEAD~');
        box.git(app, 'rm', '--force', 'saved');
      },
    );

    await t.test('after mv, and a plain move with a carry, resume continues it', async () => {
      await box.ok(['mv', app, 'new/first']);
      fs.renameSync(box.path('new/first'), shop);
      assert.equal((await box.json(['carry', '--apply', '-C', shop])).counts[agent], 1);
      box.project = shop;
      const through = [process.execPath, cli, 'resume', '--', ...headless];
      assert.deepEqual(await say(box, shop, WORDS[2], { through, args: [] }), WORDS.slice(0, 3));
      assert.ok(!fs.existsSync(app));
    });

    await t.test('after cp, and a plain copy with a carry, it goes on alone and is not undone', async () => {
      await box.ok(['cp', shop, 'between']);
      await box.run('cp', ['-r', 'between', copy]);
      await box.ok(['carry', '--apply', '-C', copy]);
      const before = fingerprint(shop);
      assert.deepEqual(await say(box, copy, WORDS[3]), WORDS.slice(0, 4));
      assert.deepEqual(fingerprint(shop), before);
      assert.deepEqual(await box.json(['sessions', WORDS[3], '-C', shop]), []);
      assert.equal((await box.json(['carry', '--from', 'between', '--apply', '-C', copy])).changed, 0);
      assert.match((await box.rootbound(['undo', '-C', copy])).stderr, /later work/);
    });

    await t.test(
      'it goes to a home where the client never ran, comes back longer, and forks if both ends go on',
      async () => {
        assert.deepEqual((await send(box, laptop)).counts, { sessions: 1, [agent]: 1, added: 1 });
        assert.equal((await send(laptop, box)).changed, 0);
        assert.deepEqual(await say(laptop, laptop.project, WORDS[4]), [...WORDS.slice(0, 3), WORDS[4]]);
        assert.equal((await send(laptop, box)).counts.extended, 1);
        assert.deepEqual(await say(box, shop, WORDS[5]), WORDS.toSpliced(3, 1));

        const [{ id }] = await list(laptop);
        await say(laptop, laptop.project, 'go');
        assert.equal((await send(box, laptop)).counts.forked, 1);
        const fork = (await list(laptop)).find((session) => session.id !== id);
        assert.deepEqual(
          await say(laptop, laptop.project, 'go', { args: open(fork.id) }),
          WORDS.toSpliced(3, 1),
        );
        assert.equal((await list(laptop)).length, 2);
      },
    );
  });
}

test("OpenCode's own undo restores files after a move, and in a copy leaves the original's alone", async (t) => {
  const { desktop: box } = twoMachines(t, FILES as never);
  const [shop, copy] = [box.path('shop'), box.path('copy')];
  const patchText = `*** Begin Patch\n*** Update File: a.py\n@@\n-    second = 2\n+${EDITED}\n*** End Patch`;
  box.write(join(box.project, 'a.py'), `${'    pass\n'.repeat(5)}    second = 2\n`);
  box.git(box.project, 'commit', '--all', '--message', 'Indent every line');
  const original = box.read(join(box.project, 'a.py'));
  await runOpencode(box, {
    cwd: box.project,
    prompt: 'a "quoted" prompt',
    model: 'gpt-5',
    calls: [{ name: 'apply_patch', input: { patchText } }],
  });
  assert.deepEqual(await promptsBehind(box, box.project, 'a.py:6'), ['a "quoted" prompt']);
  await box.ok(['mv', box.project, shop]);
  await box.ok(['cp', shop, copy]);
  const sessions = await box.json(['sessions', '--all']);

  const server = box.start(opencodeProgram, ['serve', '--port', '0'], {
    env: opencodeEnv('http://127.0.0.1:1'),
  });
  const url = await eventually(
    () => /http:\/\/127\S+/.exec(server.output.stdout)?.[0],
    'the server to start',
  );
  async function undoIn(folder: string) {
    const { id } = sessions.find(({ cwd }) => cwd === folder);
    const at = (verb: string) => `${url}/session/${id}/${verb}?directory=${encodeURIComponent(folder)}`;
    const [first] = await (await fetch(at('message'))).json();
    const body = JSON.stringify({ messageID: first.info.id });
    const answer = await fetch(at('revert'), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    assert.equal(answer.status, 200, await answer.text());
  }
  await undoIn(copy);
  for (const folder of [shop, copy]) assert.ok(box.read(join(folder, 'a.py')).includes(EDITED));
  await undoIn(shop);
  assert.equal(box.read('shop/a.py'), original);
  assert.match((await box.rootbound(['mv', shop, 'store'])).stderr, /The opencode session ses_\w+ is live/);
  server.child.kill('SIGKILL');
  await server.done;
});

test('Gemini CLI deletes the session that status warns of, unless init has kept it', async (t) => {
  const box = createSandbox(t);
  const cwd = box.repo('app');
  const answer = () => runGemini(box, { cwd, calls: [] });
  await answer();
  const [{ transcript }] = await box.json(['sessions', '-C', cwd]);
  fs.appendFileSync(transcript, jsonLines([{ $set: { lastUpdated: new Date(Date.now() - 55 * 864e5) } }]));
  const warns = async () =>
    /1 session will be deleted/.test((await box.rootbound(['status', '-C', cwd])).stdout);
  assert.ok(await warns());

  const settings = box.read('home/.gemini/settings.json');
  await box.ok(['init', '--keep-sessions', '-C', cwd]);
  assert.ok(!(await warns()));
  // The client cleans up beside its turn.
  const isKept = () => fs.existsSync(transcript);
  assert.equal((await answer()).status, 0);
  assert.ok(isKept());
  box.write('home/.gemini/settings.json', settings);
  await runGemini(box, { cwd, calls: [], meanwhile: () => eventually(() => !isKept(), 'the clean-up') });
  assert.ok(!isKept());
});

test("Gemini CLI's own rewind restores files after a move", async (t) => {
  const box = createSandbox(t);
  const [app, shop] = [box.repo('app', FILES), box.path('shop')];
  box.write('home/.gemini/trustedFolders.json', `// Mine\n${JSON.stringify({ [app]: 'TRUST_FOLDER' })}`);
  const { id } = await runGemini(box, {
    cwd: app,
    prompt: WORDS[1],
    calls: CLIENTS.gemini.edits().calls.slice(0, 2),
  });
  await box.ok(['mv', app, shop]);

  const env = {
    GEMINI_API_KEY: 'dummy-key',
    GEMINI_CLI_NO_RELAUNCH: 'true',
    METADATA_SERVER_DETECTION: 'none',
  };
  await inTerminal(
    box,
    [process.execPath, geminiProgram, '--resume', id],
    { cwd: shop, env },
    async ({ typeAt }) => {
      await typeAt(/THE-EDIT[^]*Type your message/, '/rewind');
      await typeAt(/Jump back/, 'Enter');
      await typeAt(/Stay at current/, 'Up');
      await typeAt(/● +THE-EDIT/, 'Enter');
      await typeAt(/revert code changes/, 'Enter');
      await eventually(() => box.read('shop/a.py') === FILES['a.py'], 'the file to be restored');
      await eventually(() => !fs.existsSync(box.path('shop/new.txt')), 'the new file to be deleted');
    },
  );
});
