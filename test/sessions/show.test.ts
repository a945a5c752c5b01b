import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { geminiPrompt, geminiSession } from '../support/gemini-store.ts';
import { cli, createSandbox } from '../support/sandbox.ts';
import { jsonLines, piSession } from '../support/stores.ts';
import { inTerminal } from '../support/terminal.ts';
import { codexPrompt, codexThread, commitByHand, follow, oldRepo, talkIn } from './support.ts';

const box = createSandbox({ after });
box.env.TZ = 'UTC';

const app = oldRepo(box);
const talk = talkIn(box, app);
talk.ask('Retry uploads');
talk.write('src/upload.js', 'const attemptsAllowed = 3;\n');
talk.call('Bash', { command: 'npm test\nnpm run lint' }, 'Exit code 1\nTOOL-OUTPUT', { isError: true });
const firstAnswer = talk.answer('Three \u001b[31mtimes\u001b]0;title\u0007\u009b2J\r.');
talk.ask('Use a queue');
talk.write('queue.js', 'const waitingUploads = [];\n');
talk.rewindTo(firstAnswer);
talk.add('system', '', { subtype: 'away_summary' });
talk.ask('Delegate the docs');
const helper = talk.subagent('agent-a1');
helper.ask('Write the docs');
helper.write('docs.md', 'All about uploads\n');
helper.answer('Documented');
talk.add('system', '', { subtype: 'compact_boundary', parentUuid: null });
talk.add('user', 'THE-SUMMARY', { isCompactSummary: true });
talk.ask('Commit the pelican');
talk.run('git add -A; git commit -m "Retry them"');
talk.answer('Committed');
const commit = box.git(app, 'rev-parse', '--short=12', 'HEAD');
box.write(`${app}/other`, '');
commitByHand(box, app);

const show = (...words: string[]) => box.ok(['show', ...words], { cwd: app });
const turnsIn = (text: string) => [...text.matchAll(/^## Turn (\d+)/gm)].map(([, turn]) => turn).join();

test('a pipe gets the whole conversation as Markdown', async () => {
  assert.equal(
    (await show(talk.id.slice(0, 8))).replace(/\d{4}-\d\d-\d\d \d\d:\d\d/g, 'TIME'),
    `# Retry uploads

- Session: ${talk.id} (claude)
- Checkout: ${app}
- Branch: main
- Time: TIME to TIME
- Turns: 4
- Commits: ${commit} Retry them
- Changed files:
  - docs.md
  - queue.js
  - src/upload.js

## Turn 1, TIME

**User**

Retry uploads

- Write \`src/upload.js\`
- \`$ npm test …\` (exit status not 0)

**Agent**

Three times\\u000d.

## Turn 2, TIME (rewound)

**User (rewound)**

Use a queue

- Write \`queue.js\`

## Turn 3, TIME

**User**

Delegate the docs

- Subagent (agent-a1, 1 call): Write the docs
  Answer: Documented

(The conversation was compacted here.)

## Turn 4, TIME

**User**

Commit the pelican

- \`$ git add -A; git commit -m "Retry them"\`

**Agent**

Committed
`,
  );
});

test("--full adds tools' output and unfolds subagents", async () => {
  assert.match(await show('--full'), /npm run lint[^]*TOOL-OUTPUT[^]*> - Write `docs.md`/);
});

test('--tail gives the last turns, or all that there are', async () => {
  assert.deepEqual([await show('--tail', '2'), await show('--tail', '9')].map(turnsIn), ['3,4', '1,2,3,4']);
});

test('--json is one value, in which no control character is left raw', async () => {
  const text = await show('--json');
  assert.doesNotMatch(text, /[^\P{Cc}\n]/u);
  assert.equal(
    JSON.parse(text)
      .entries.map(({ kind }) => kind)
      .join(' '),
    'prompt edit command answer prompt edit prompt subagent compaction prompt command answer',
  );
});

test('the command that search suggests starts at the match', async () => {
  const { stderr } = await box.rootbound(['sessions', 'pelican'], { cwd: app });
  assert.equal(turnsIn(await follow(box, /^Next: (.*)/m.exec(stderr)[1])), '4');
});

test('the command that search suggests reads the copy in which it was found', async () => {
  const [original, copy] = [oldRepo(box), oldRepo(box)];
  const one = talkIn(box, original);
  one.ask('In the original');
  talkIn(box, copy, one.id).ask('Only in the duplicate');
  for (const words of [['--all'], ['-C', copy]]) {
    const [{ show: command }] = await box.json(['sessions', 'duplicate', ...words], { cwd: original });
    assert.match(await follow(box, command), /^# Only in the duplicate/);
  }
});

test('the command that why suggests starts at the prompt', async () => {
  const { sessions } = await box.json(['why', 'docs.md:1'], { cwd: app });
  assert.equal(turnsIn(await follow(box, sessions[0].show)), '3,4');
});

test('a wrong option or place is refused with its cause', async () => {
  for (const [words, cause] of [
    ['--tail 0', /--tail takes one whole number/],
    ['--from 5', /has only 4 turns/],
    ['--at zeppelin', /None of these words was said/],
    ['0badc0de', /No session's id starts with 0badc0de/],
  ] as const) {
    const { stdout, stderr } = await box.rootbound(['show', ...words.split(' ')], { cwd: app });
    assert.equal(stdout, '');
    assert.match(stderr, cause);
  }
});

for (const [what, long] of Object.entries({
  'many lines': 'a "line" of output\n'.repeat(20_000).trim(),
  'one line': `x${'😀'.repeat(200_000)}`,
})) {
  test(`a long output of ${what} is shown whole, as text and as JSON`, async () => {
    const cwd = oldRepo(box);
    const loud = talkIn(box, cwd);
    loud.ask('Go');
    loud.call('Bash', { command: 'make' }, long);
    const text = await box.ok(['show', '--full'], { cwd });
    const { entries } = await box.json(['show', '--full'], { cwd });
    assert.ok(text.includes(long.replace(/^/gm, '      ')));
    assert.ok(entries[1].output === long);
  });
}

test('a reader that stops early is no error', async () => {
  const cwd = oldRepo(box);
  const long = talkIn(box, cwd);
  for (let turn = 0; turn < 300; turn++) long.ask('word '.repeat(1000));
  const words = ['-o', 'pipefail', '-c', '"$@" | head -c 6', 'sh', process.execPath, cli, 'show'];
  const { status, stdout, stderr } = await box.run('bash', words, { cwd });
  assert.deepEqual([status, stdout, stderr], [0, '# word', '']);
});

test('lines that cannot be read are counted, and the others shown', async () => {
  const cwd = oldRepo(box);
  const torn = talkIn(box, cwd);
  torn.ask('Before');
  torn.append('{"type":"user","mess\n{not json}\n');
  torn.ask('After');
  const { stdout, stderr } = await box.rootbound(['show'], { cwd });
  assert.deepEqual(
    [turnsIn(stdout), stderr],
    ['1,2', `warning: 2 lines could not be read, in ${torn.transcript}.\n`],
  );
});

/** Each writes "First", "Regretted", a rewind, "Instead", a compaction and "Last". */
const STORIES = {
  codex(cwd: string) {
    const item = (text: string) => ({ type: 'response_item', payload: codexPrompt(text) });
    const rewind = { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } };
    const lines = [
      item('First'),
      item('Regretted'),
      rewind,
      item('Instead'),
      { type: 'compacted' },
      item('Last'),
    ];
    fs.appendFileSync(codexThread(box, cwd, []).transcript, jsonLines(lines));
  },
  pi(cwd: string) {
    const { transcript } = piSession(box, cwd);
    const said = (id: string, parentId: string) => ({
      type: 'message',
      id,
      parentId,
      message: { role: 'user', content: id },
    });
    const compaction = { type: 'compaction', id: 'c', parentId: 'Instead' };
    const lines = [
      said('First', null),
      said('Regretted', 'First'),
      said('Instead', 'First'),
      compaction,
      said('Last', 'c'),
    ];
    fs.writeFileSync(transcript, `${box.read(transcript).split('\n')[0]}\n${jsonLines(lines)}`);
  },
  gemini(cwd: string) {
    const texts = ['First', 'Regretted', 'Instead', '<state_snapshot>x</state_snapshot>', 'Last'];
    const [first, regretted, instead, summary, last] = texts.map((text) => geminiPrompt(text));
    geminiSession(box, cwd, {
      lines: [first, regretted, { $rewindTo: regretted.id }, instead, summary, { $set: {} }, last],
    });
  },
};

for (const [agent, write] of Object.entries(STORIES)) {
  test(`${agent}: a rewound turn and a compaction are marked`, async () => {
    const cwd = oldRepo(box);
    write(cwd);
    assert.deepEqual(
      (await box.json(['show'], { cwd })).entries.map(({ kind, text = kind, rewound }) =>
        rewound ? `(${text})` : text,
      ),
      ['First', '(Regretted)', 'Instead', 'compaction', 'Last'],
    );
  });
}

const onScreen = (cwd: string, words: string[], env: Record<string, string>, use) =>
  inTerminal(
    box,
    ['sh', '-c', '"$@"; echo ENDED $?; read _', 'sh', process.execPath, cli, ...words],
    { cwd, env },
    use,
  );

test("a terminal gets colour through the user's pager, and none of the transcript's codes", async () => {
  const paged = box.path('paged');
  await onScreen(app, ['show'], { PAGER: `cat >${paged}` }, ({ shows }) => shows(/ENDED 0/));
  const text = fs.readFileSync(paged, 'utf8');
  assert.ok(text.includes('\u001b[32mAgent') && text.includes('Three times'), text);
  assert.doesNotMatch(text.replace(/\p{Cc}\[(1|2|22|32|33|39)m/gu, ''), /[^\P{Cc}\n]/u);
});

test('where several sessions match', async (t) => {
  const cwd = oldRepo(box);
  const [older, newer] = ['oranges', 'lemons'].map((fruit, age) => {
    const one = talkIn(box, cwd);
    one.ask(`Count the ${fruit}`);
    fs.utimesSync(one.transcript, 1e9 + age, 1e9 + age);
    return one;
  });
  box.write('clients/claude', '#!/bin/sh\necho "STARTED $*"\n', 0o755);
  const env = { PAGER: '', PATH: `${box.path('clients')}:${box.env.PATH}` };
  const LIST = /Which one[^]*lemons[^]*oranges/;

  for (const [command, result] of [
    ['show', `Session: ${older.id}`],
    ['resume', `STARTED --resume ${older.id}`],
  ]) {
    await t.test(`${command} lets a terminal pick one`, () =>
      onScreen(cwd, [command, 'count'], env, async ({ typeAt, shows }) => {
        await typeAt(LIST, 'Down', 'Enter');
        await shows(new RegExp(`${result}[^]*ENDED 0`));
      }),
    );
    await t.test(`${command} lists them for a pipe`, async () => {
      const { status, stdout } = await box.rootbound([command, 'count'], { cwd, env });
      assert.equal(status, 1);
      assert.match(stdout, new RegExp(`^${newer.id.slice(0, 8)} .*\n${older.id.slice(0, 8)} `, 'm'));
    });
  }

  await t.test('Ctrl-C starts nothing', () =>
    onScreen(cwd, ['resume', 'count'], env, async ({ typeAt, shows }) => {
      await typeAt(LIST, 'C-c');
      assert.doesNotMatch(await shows(/No session was chosen[^]*ENDED 1/), /STARTED/);
    }),
  );
});
