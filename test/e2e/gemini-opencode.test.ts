// These clients are slow to start, so each goes through everything in one story.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { geminiProgram, runGemini } from '../support/gemini.ts';
import { twoMachines } from '../support/machines.ts';
import { opencodeEnv, opencodeProgram, runOpencode, SUBAGENT_TASK } from '../support/opencode.ts';
import { cli, eventually, fingerprint } from '../support/sandbox.ts';
import { promptsBehind } from '../support/why.ts';

const FILES = { 'a.py': 'def total():\n    first = 1\n    second = 2\n', '.gitignore': 'trees\n' };
const WORDS = ['IN-WORKTREE', 'THE-EDIT', 'AFTER-MOVE', 'ONLY-COPY', 'ON-LAPTOP', 'BACK-HOME'];
const [EDITED, WRITTEN] = ['    second = count_the_invoices()', 'a whole new file of notes\n'];

const CLIENTS = {
  gemini: {
    run: runGemini,
    program: geminiProgram,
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
      ],
    }),
    saved: async (_, { transcript }) => fs.readFileSync(transcript),
  },
  opencode: {
    run: runOpencode,
    program: opencodeProgram,
    headless: ['run'],
    last: ['-c'],
    open: (id) => ['-s', id],
    edits: () => ({
      calls: [
        { name: 'edit', input: { filePath: 'a.py', oldString: '    second = 2', newString: EDITED } },
        { name: 'task', input: { description: 'Notes', prompt: SUBAGENT_TASK, subagent_type: 'general' } },
      ],
      subagentCalls: [{ name: 'write', input: { filePath: 'new.txt', content: WRITTEN } }],
    }),
    saved: async (box, { id }) =>
      (await box.run(opencodeProgram, ['export', id], { env: opencodeEnv('http://127.0.0.1:1') })).stdout,
  },
};

for (const [agent, { run, program, headless, last, open, edits, saved }] of Object.entries(CLIENTS)) {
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

    await t.test('the commit check knows what the client saves', async () => {
      box.write(join(app, 'saved'), await saved(box, (await list(box))[0]));
      box.git(app, 'add', 'saved');
      const { status, stdout, stderr } = await box.rootbound(['classify', '--staged', '-C', app]);
      box.git(app, 'rm', '--force', 'saved');
      assert.equal(status, 1);
      assert.match(stdout + stderr, new RegExp(`saved: a transcript of ${agent}`));
    });

    await t.test('after a move, its undo and another move, resume continues it', async () => {
      await box.ok(['mv', app, 'elsewhere']);
      await box.ok(['undo', '-C', 'elsewhere']);
      await box.ok(['mv', app, shop]);
      box.project = shop;
      const through = [process.execPath, cli, 'resume', '--', ...headless];
      assert.deepEqual(await say(box, shop, WORDS[2], { through, args: [] }), WORDS.slice(0, 3));
      assert.ok(!fs.existsSync(app));
    });

    await t.test('a copy continues by itself, and its undo will not drop that turn', async () => {
      await box.ok(['cp', shop, copy]);
      const before = fingerprint(shop);
      assert.deepEqual(await say(box, copy, WORDS[3]), WORDS.slice(0, 4));
      assert.deepEqual(fingerprint(shop), before);
      assert.deepEqual(await box.json(['sessions', WORDS[3], '-C', shop]), []);
      assert.equal((await box.json(['carry', '--from', shop, '--apply', '-C', copy])).changed, 0);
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
