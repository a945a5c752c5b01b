// Edits that no editing tool made, prompts that say nothing, and look-alikes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { registerCheckout } from '../../lib/sessions/register.ts';
import { codexPrompt, codexThread, commitByHand, oldRepo, talkIn } from '../sessions/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { promptsBehind } from '../support/why.ts';

const box = createSandbox({ after });
const why = (cwd: string, target: string) => promptsBehind(box, cwd, target);

const OLD = 'const attemptsAllowed = 1;';
const NEW = 'const attemptsAllowed = 3;';

for (const command of [
  `cat > a.js <<END\n${NEW}\nEND`,
  `cat <<'END' >a.js\n${NEW}\nEND\nnode a.js`,
  `mkdir -p src && cd src && tee ../a.js >/dev/null <<END\n${NEW}\nEND`,
  `echo '${NEW}' > a.js`,
  `printf '%s\\n' '${NEW}' > a.js`,
  `sed -i.bak 's/attemptsAllowed = 1/attemptsAllowed = 3/' a.js`,
  `node -e "const fs = require('fs'); fs.writeFileSync('a.js', fs.readFileSync('a.js', 'utf8').replace('${OLD}', '${NEW}'))"`,
  `sed -i.bak '1s/attemptsAllowed = 1/attemptsAllowed = 3/' a.js`,
  `sed -i.bak 's/foo/bar/; s/attemptsAllowed = 1/attemptsAllowed = 3/' a.js`,
  `sed -i.bak 's/^${OLD}$/${NEW}/' a.js`,
  `sed -i.bak '/Allowed/s/^const .*/${NEW}/' a.js`,
  `perl -pi -e 's/attemptsAllowed = 1/attemptsAllowed = 3/g' a.js`,
  `cat > a.tmp <<END\n${NEW}\nEND\nmv a.tmp a.js`,
  `cd "$(git rev-parse --show-toplevel)" && echo '${NEW}' > a.js`,
  `git apply <<'END'\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-${OLD}\n+${NEW}\nEND`,
]) {
  test(`a line that ${JSON.stringify(command.slice(0, 30))} wrote and a person committed leads to its prompt`, async () => {
    const app = oldRepo(box, { 'a.js': `${OLD}\n` });
    const talk = talkIn(box, app);
    talk.ask('Retry uploads');
    talk.run(command);
    talk.ask('Something later');
    commitByHand(box, app);
    assert.deepEqual(
      [await why(app, 'a.js:1'), await why(app, 'HEAD')],
      [['Retry uploads'], ['Retry uploads']],
    );
  });
}

const diffOf = (filePath: string) => ({
  bashEditDiff: { files: [{ filePath, hunks: [{ lines: [`-${OLD}`, `+${NEW}`] }] }] },
});

test("the client's diff gives the lines that a command computed", async () => {
  const app = oldRepo(box, { 'a.js': `${OLD}\n` });
  const talk = talkIn(box, app);
  talk.ask('Retry uploads');
  talk.run("sed -i.bak -E 's/[0-9]+/3/' a.js", diffOf(join(app, 'a.js')));
  assert.deepEqual(await why(app, 'a.js:1'), ['Retry uploads']);
});

for (const [what, act] of Object.entries({
  'wrote while a command ran': (talk, file) =>
    talk.call('Bash', { command: 'npm test' }, '', { record: diffOf(file) }),
  'wrote while a command read the file': (talk, file) =>
    talk.call('Bash', { command: 'node a.js' }, '', { record: diffOf(file) }),
  'wrote, and a command checked out': (talk, file) =>
    talk.call('Bash', { command: 'git checkout other -- a.js' }, '', { record: diffOf(file) }),
  'wrote after the command was refused': (talk) =>
    talk.call('Bash', { command: `cat > a.js <<END\n${NEW}\nEND` }, 'Permission denied', { isError: true }),
  'wrote after the command had stopped short of it': (talk) =>
    talk.call('Bash', { command: `npm test && echo '${NEW}' > a.js` }, 'Exit code 1', { isError: true }),
  'wrote after a chain of several lines had stopped': (talk) =>
    talk.call('Bash', { command: `npm test &&\necho '${NEW}' > a.js &&\nls` }, 'Exit code 1', {
      isError: true,
    }),
  'wrote after set -e had ended a command': (talk) =>
    talk.call('Bash', { command: `set -eu\nnpm test\necho '${NEW}' > a.js\nls` }, 'Exit code 1', {
      isError: true,
    }),
  'wrote after exit had ended a command': (talk) =>
    talk.call('Bash', { command: `npm test || exit 1\necho '${NEW}' > a.js\nls` }, 'Exit code 1', {
      isError: true,
    }),
  'wrote after a script had crashed': (talk) =>
    talk.call(
      'Bash',
      { command: `python3 - <<END\nassert False\nopen('a.js', 'w').write('${NEW}')\nEND\nls` },
      'Traceback (most recent call last):\n  File "<stdin>", line 1, in <module>\nAssertionError\na.js',
    ),
  'wrote, and a command only printed': (talk) => talk.call('Bash', { command: `echo '${NEW}' a.js` }),
})) {
  test(`a line that a person ${what} has no session`, async () => {
    const app = oldRepo(box, { 'a.js': `${OLD}\n` });
    const talk = talkIn(box, app);
    talk.ask('Run the tests');
    act(talk, box.write(join(app, 'a.js'), `${NEW}\n`));
    assert.deepEqual(await why(app, 'a.js:1'), []);
  });
}

for (const [later, expected] of [
  [['yes do it'], ['Retry uploads, the wifi drops', 'yes do it']],
  [
    ['ok', 'Go ahead, option 2.'],
    ['Retry uploads, the wifi drops', 'Go ahead, option 2.'],
  ],
  ...['B', 'ship it', 'good idea', 'ok, commit and push', 'implement your suggestion'].map((text) => [
    [text],
    ['Retry uploads, the wifi drops', text],
  ]),
  [['Add paging'], ['Add paging']],
]) {
  test(`after a request and ${JSON.stringify(later)}, the answer is ${JSON.stringify(expected)}`, async () => {
    const app = oldRepo(box);
    const talk = talkIn(box, app);
    for (const prompt of ['Explain the code', 'Retry uploads, the wifi drops', ...later]) talk.ask(prompt);
    talk.write('a.js', `${NEW}\n`);
    assert.deepEqual(await why(app, 'a.js:1'), expected);
  });
}

for (const [when, isCommittedFirst] of [
  ['in the same commit', false],
  ['in a later commit', true],
] as const) {
  test(`a line that a person adds ${when} is not the work of a rename whose new name it uses`, async () => {
    const app = oldRepo(box, { 'a.js': 'send(first, tries);\nlog(tries);\n' });
    const talk = talkIn(box, app);
    talk.ask('Rename');
    talk.run("sed -i.bak 's/tries/attemptsAllowed/g; s/send/sendOverTheWire/g' a.js");
    if (isCommittedFirst) commitByHand(box, app);
    fs.appendFileSync(join(app, 'a.js'), 'warn(attemptsAllowed);\n');
    commitByHand(box, app);
    assert.deepEqual(
      [await why(app, 'a.js:1'), await why(app, 'a.js:2'), await why(app, 'a.js:3')],
      [['Rename'], ['Rename'], []],
    );
  });
}

test("a person's later change to a line is not the work of the edit that once replaced a part of it", async () => {
  const app = oldRepo(box, { 'a.js': `${OLD}\n` });
  const talk = talkIn(box, app);
  talk.ask('Retry uploads');
  talk.run("sed -i.bak 's/attemptsAllowed = 1/attemptsAllowed = 3/' a.js");
  commitByHand(box, app);
  box.write(join(app, 'a.js'), 'export let attemptsAllowed = 3 * factor;\n');
  commitByHand(box, app);
  assert.deepEqual([await why(app, 'a.js:1'), await why(app, 'HEAD')], [[], []]);
});

test('a go-ahead does not answer a request that was rewound', async () => {
  const app = oldRepo(box);
  const talk = talkIn(box, app);
  talk.ask('Retry uploads');
  const question = talk.answer('Shall I?');
  talk.ask('Rewrite it in Rust');
  talk.rewindTo(question);
  talk.ask('yes');
  talk.write('a.js', `${NEW}\n`);
  assert.deepEqual(await why(app, 'a.js:1'), ['Retry uploads', 'yes']);
});

test("a person's commit around an agent's brace has no session", async () => {
  const text = (above: string, below: string) =>
    `function upload(file) {\n  if (file.isLarge) {\n    ${above}\n  }\n  ${below}\n}\n`;
  const app = oldRepo(box);
  const talk = talkIn(box, app);
  talk.ask('Write upload');
  talk.write('a.js', text('compress(file);', 'return send(file);'));
  commitByHand(box, app);
  const block = 'function check(file) {\n  if (!file) {\n    throw new Error();\n  }\n}\n\n';
  box.write(join(app, 'a.js'), block + text('shrink(file, 2);', 'return post(file);'));
  commitByHand(box, app);
  assert.deepEqual([await why(app, 'HEAD'), await why(app, 'HEAD~')], [[], ['Write upload']]);
});

for (const [how, isKept, expected] of [
  ['is still there', true, [['First', false]]],
  [
    'was removed too',
    false,
    [
      ['First', true],
      ['Second', true],
    ],
  ],
] as const) {
  test(`of two worktrees with one line, the one that was merged is named when it ${how}`, async () => {
    const app = oldRepo(box, { 'a.js': `${OLD}\n` });
    const [first, second] = ['First', 'Second'].map((prompt) => {
      const tree = box.worktree(app, `${app}-${prompt}`);
      const talk = talkIn(box, tree);
      talk.ask(prompt);
      talk.write('a.js', `${NEW}\n`);
      registerCheckout(box.root, tree);
      return tree;
    });
    commitByHand(box, first);
    box.git(app, 'merge', box.git(first, 'rev-parse', 'HEAD'));
    for (const tree of isKept ? [second] : [first, second])
      box.git(app, 'worktree', 'remove', '--force', tree);
    const { sessions } = await box.json(['why', 'a.js:1'], { cwd: app });
    assert.deepEqual(
      sessions.map(({ prompts, tie }) => [...prompts, tie]),
      expected,
    );
  });
}

const PATCH = `*** Begin Patch\n*** Update File: a.js\n@@\n-${OLD}\n+${NEW}\n*** End Patch`;
const told = (output: string, exit_code: number) => JSON.stringify({ output, metadata: { exit_code } });

for (const [form, call] of Object.entries({
  'the tool': { type: 'custom_tool_call', name: 'apply_patch', input: PATCH },
  'a function': { type: 'function_call', name: 'apply_patch', arguments: JSON.stringify({ input: PATCH }) },
  "the shell's words": {
    type: 'function_call',
    name: 'shell',
    arguments: JSON.stringify({ command: ['apply_patch', PATCH] }),
  },
  'a here-document': {
    type: 'function_call',
    name: 'shell',
    arguments: JSON.stringify({ command: ['bash', '-lc', `apply_patch <<'EOF'\n${PATCH}\nEOF`] }),
  },
})) {
  test(`Codex 0.70: a patch by ${form} counts only if it was applied`, async () => {
    const app = oldRepo(box, { 'a.js': `${OLD}\n` });
    const turn = (prompt: string, output: string) => [
      codexPrompt(prompt),
      { ...call, call_id: `call_${prompt}` },
      { type: `${call.type}_output`, call_id: `call_${prompt}`, output },
    ];
    codexThread(box, app, [
      ...turn('Retry', told('Success. Updated the following files:\nM a.js\n', 0)),
      ...turn('Again', 'apply_patch verification failed: Failed to find expected lines in a.js'),
    ]);
    box.write(join(app, 'a.js'), `${NEW}\n`);
    commitByHand(box, app);
    assert.deepEqual(await why(app, 'a.js:1'), ['Retry']);
  });
}
