// What `resume` gives a client. test/e2e/handing-over.test.ts has the real ones.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { sessionIn } from '../saves/support.ts';
import { cli, createSandbox, eventually } from '../support/sandbox.ts';
import { startSession } from '../support/stores.ts';
import { inTerminal } from '../support/terminal.ts';
import { codexPrompt, codexThread, follow, oldRepo, talkIn } from './support.ts';

const box = createSandbox({ after });
box.env.PATH = `${box.path('clients')}:${box.env.PATH}`;
box.write('clients/claude', '#!/bin/sh\npwd\n', 0o755);
box.write('clients/opencode', '#!/bin/sh\npwd; cat\n', 0o755);
box.write('clients/pi', '#!/bin/sh\nls -l "${1#@}"; echo "WORDS $*"; read _\n', 0o755);

const handOver = (cwd: string, id: string, ...words: string[]) =>
  box.ok(['resume', id, '--in', 'opencode', ...words], { cwd });

test('a long session is handed over in bounded size', async (t) => {
  const app = oldRepo(box);
  const talk = talkIn(box, app);
  talk.ask(`THE-TASK ${'日本語 '.repeat(5000)}`);
  for (let turn = 2; turn <= 400; turn++) {
    talk.ask(`Request ${turn} ${'words '.repeat(100)}`);
    talk.write(`a-long-name-for-file-${turn}.txt`, 'x');
    talk.answer(`Answer ${turn}\n${'more\n'.repeat(300)}End ${turn}`);
  }
  const text = await handOver(app, talk.id);

  await t.test('it stays below 30 kB', () => assert.ok(Buffer.byteLength(text) < 30_000, `${text.length}`));
  await t.test('it has the task, the files and the state of the work', () =>
    assert.match(
      text,
      /THE-TASK[^]*- \(\d+ more\)[^]*- a-long-name-for-file-99.txt[^]*## main\n +\?\? a-long/,
    ),
  );
  await t.test('its last turns are whole', () => {
    const turns = [...text.matchAll(/^## Turn (\d+)/gm)].map(([, turn]) => turn);
    assert.ok(turns.length > 3 && turns.at(-1) === '400', turns.join());
    for (const turn of turns) assert.ok(text.includes(`Answer ${turn}\n${'more\n'.repeat(300)}End ${turn}`));
  });
  await t.test('its command prints the rest', async () =>
    assert.match(await follow(box, /^ +(.* show .*)$/m.exec(text)[1]), /End 200/),
  );
});

test('a last turn that is too long by itself keeps its prompt and its end', async () => {
  const app = oldRepo(box);
  const talk = talkIn(box, app);
  talk.ask('Begin');
  talk.ask('THE-LAST-PROMPT');
  for (let step = 0; step < 2000; step++) talk.call('Bash', { command: `echo step ${step}` });
  talk.answer(`${'x'.repeat(100_000)} THE-END`);
  const text = await handOver(app, talk.id);
  assert.match(text, /# The last turns[^]*THE-LAST-PROMPT[^]*left out here[^]*THE-END/);
  assert.ok(text.length < 30_000);
});

test('what was rewound is not handed over', async () => {
  const app = oldRepo(box);
  const talk = talkIn(box, app);
  talk.ask('Retry uploads');
  const kept = talk.answer('How?');
  talk.ask('With a queue');
  talk.rewindTo(kept);
  talk.ask('With a loop');
  assert.deepEqual([...new Set((await handOver(app, talk.id)).match(/With a \w+/g))], ['With a loop']);
});

test('a session that was itself handed over passes on the first task', async () => {
  const app = oldRepo(box);
  const first = talkIn(box, app);
  first.ask('Retry uploads');
  const given = (await handOver(app, first.id)).replace(`${app}\n`, '');
  for (const prompt of [given, `Go on\n${given}`, `${given}\nGo on`, `Go on\n\n<stdin>\n${given}</stdin>`]) {
    const second = codexThread(box, app, [codexPrompt(prompt)]);
    assert.match(await handOver(app, second.id), /# The task\n\nRetry uploads\n\nThen: [^<]*# The state/);
  }
});

for (const [ending, key] of [
  ['the client has ended', 'Enter'],
  ['the terminal was closed', undefined],
]) {
  test(`the hand-over's file is private, and gone once ${ending}`, async () => {
    const app = oldRepo(box);
    talkIn(box, app).ask('A-SECRET');
    let file: string;
    await inTerminal(box, [process.execPath, cli, 'resume', '--in', 'pi'], { cwd: app }, async (terminal) => {
      const screen = await terminal.shows(/WORDS[^]*describes/);
      assert.match(screen, /^-rw------- /m);
      assert.doesNotMatch(screen, /A-SECRET/);
      file = /WORDS @(\S+)/.exec(screen)[1];
      assert.match(box.read(file), /A-SECRET/);
      if (!key) return;
      await terminal.typeAt(/WORDS/, key);
      await eventually(() => !fs.existsSync(file), 'the file to go');
    });
    assert.ok(!fs.existsSync(file));
  });
}

test('an agent that is not known is refused with those that are', async () => {
  const { status, stderr } = await box.rootbound(['resume', '--in', 'cursor']);
  assert.equal(status, 2);
  assert.match(stderr, /--in takes one of claude, .*not "cursor"/);
});

for (const words of [[], ['--in', 'opencode']]) {
  test(`${['resume --worktree', ...words].join(' ')} brings back a removed worktree with its files`, async () => {
    const app = box.repo(`app${words.length}`);
    const tree = box.worktree(app, `fix${words.length}`);
    const talk = talkIn(box, tree);
    talk.ask('Retry uploads');
    await startSession(box, { ...talk, cwd: tree });
    talk.write('new.txt', 'never committed\n');
    await sessionIn(box, tree, talk.id).stop();
    box.git(app, 'worktree', 'remove', '--force', tree);
    const printed = await box.ok(['resume', talk.id, '--worktree', ...words], { cwd: app });
    assert.deepEqual([printed.split('\n')[0], box.read(join(tree, 'new.txt'))], [tree, 'never committed\n']);
  });
}
