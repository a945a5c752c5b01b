// Ways in which matching by content could name the wrong prompt. test/e2e/finding.test.ts has the real clients.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { createSandbox } from '../support/sandbox.ts';
import { claudeMessage, claudeSession, jsonLines } from '../support/stores.ts';
import { promptsBehind } from '../support/why.ts';

const box = createSandbox({ after });
let clock = Date.parse('2026-01-01');
const now = () => new Date((clock += 10_000)).toISOString();

const fn = (name: string, body = `return ${name}Result();`) => `function ${name}() {\n  ${body}\n}\n\n`;

function commit(cwd: string, message = 'By hand') {
  const date = now();
  const env = { ...box.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  execFileSync('sh', ['-c', 'git add -A && git commit -qm "$0"', message], { cwd, env });
}

function project(files: Record<string, string>) {
  const app = box.folder(randomUUID());
  box.git(app, 'init', '--quiet');
  for (const [name, text] of Object.entries(files)) box.write(join(app, name), text);
  commit(app);
  return app;
}

function replace(cwd: string, name: string, before: string, later: string) {
  const text = box.read(join(cwd, name));
  assert.ok(text.includes(before), before);
  box.write(join(cwd, name), text.replace(before, later));
}

/** A session that reads a file before it changes it, and whose transcript has no diffs. */
function agent(cwd: string) {
  const { id, transcript } = claudeSession(box, cwd);
  const add = (type: string, content) =>
    fs.appendFileSync(
      transcript,
      jsonLines([{ ...claudeMessage(id, cwd, ''), type, message: { content }, timestamp: now() }]),
    );
  function call(name: string, input: object, content = '') {
    const callId = randomUUID();
    add('assistant', [{ type: 'tool_use', id: callId, name, input }]);
    add('user', [{ type: 'tool_result', tool_use_id: callId, content }]);
  }
  function begin(prompt: string, name: string) {
    const file_path = join(cwd, name);
    add('user', prompt);
    if (fs.existsSync(file_path)) call('Read', { file_path }, box.read(file_path));
    return file_path;
  }
  return {
    id,
    edit(prompt: string, name: string, old_string: string, new_string: string) {
      call('Edit', { file_path: begin(prompt, name), old_string, new_string });
      replace(cwd, name, old_string, new_string);
    },
    write(prompt: string, name: string, content: string) {
      call('Write', { file_path: begin(prompt, name), content });
      box.write(join(cwd, name), content);
    },
  };
}

/** The prompt behind each line of a file, or a dash. */
async function blame(cwd: string, name = 'a.js') {
  const lines = box.read(join(cwd, name)).split('\n').slice(0, -1);
  const prompts = [];
  for (const index of lines.keys())
    prompts.push((await promptsBehind(box, cwd, `${name}:${index + 1}`)).join() || '-');
  return prompts.join('');
}

test("a brace goes with its own function, whether an agent's or a person's", async () => {
  const app = project({ 'README.md': '' });
  const { write, edit } = agent(app);
  write('P', 'a.js', fn('first') + fn('last') + fn('appendix'));
  replace(app, 'a.js', 'function last', `${fn('manual')}function last`);
  edit('Q', 'a.js', 'function appendix', `${fn('second')}function appendix`);
  assert.equal(await blame(app), 'PPPP----PPPPQQQQPPPP');
  commit(app);
  assert.equal(await blame(app), 'PPPP----PPPPQQQQPPPP');
});

test('the same line, written by hand in another place or another file, has no session', async () => {
  const app = project({ 'src/a.js': fn('first') + fn('last'), 'a.js': '' });
  const line = "throw new Error('this is not implemented');";
  agent(app).edit('P', 'src/a.js', 'return firstResult();', line);
  replace(app, 'src/a.js', 'return lastResult();', line);
  box.write(join(app, 'a.js'), fn('first', line));
  assert.deepEqual([await blame(app, 'src/a.js'), await blame(app)], ['-P------', '----']);
  await box.ok(['mv', app, 'moved']);
  assert.deepEqual(
    [await blame(box.path('moved'), 'src/a.js'), await blame(box.path('moved'))],
    ['-P------', '----'],
  );
});

test("what a person wrote in place of an agent's work is not the agent's", async () => {
  const app = project({ 'a.js': fn('first') + fn('last') });
  const { edit } = agent(app);
  edit('P', 'a.js', 'function last', `${fn('unwanted')}function last`);
  edit('Q', 'a.js', 'return lastResult();', 'return numberOfRetries + 3');
  box.write(join(app, 'a.js'), fn('first') + fn('manual') + fn('last', 'return numberOfRetries + 30;'));
  assert.equal(await blame(app), '------------');
});

test('a line that was changed and then typed again by hand has no session, and neither has one from before the edit', async () => {
  const app = project({ 'a.js': fn('first', 'return timeout(10);') });
  const { edit } = agent(app);
  edit('P', 'a.js', '10', '30');
  commit(app);
  assert.equal(await blame(app), '-P--');
  for (const [before, later] of [
    ['30', '60'],
    ['60', '30'],
  ]) {
    replace(app, 'a.js', before, later);
    commit(app);
  }
  edit('Q', 'a.js', '30', '45');
  edit('R', 'a.js', '45', '30');
  assert.equal(await blame(app), '----');
});

test('a formatter, CRLF, a byte-order mark and a rename to an odd name change no answer', async () => {
  const [name, renamed] = ['é "a".js', 'b\t"b".js'];
  const app = project({ [name]: fn('first') });
  agent(app).edit('P', name, 'return firstResult();', "return greet('you')");
  box.write(join(app, name), `\uFEFF${fn('first', '\treturn greet( "you" );').replaceAll('\n', '\r\n')}`);
  commit(app);
  box.git(app, 'mv', name, renamed);
  commit(app);
  assert.equal(await blame(app, renamed), '-P--');
});

test('of two worktrees with the same line, the link decides, and without one the better fit', async () => {
  const app = project({ 'a.js': fn('first') });
  const side = box.worktree(app, join(app, 'trees/side'));
  fs.appendFileSync(join(app, '.git/info/exclude'), 'trees\n');
  const [mine, other] = [agent(app), agent(side)];
  mine.edit('P', 'a.js', 'return firstResult();', 'const shared = compute();\n  return shared;');
  other.edit('Q', 'a.js', 'return firstResult();', 'const shared = compute();\n  return -1;');
  assert.deepEqual([await blame(app), await blame(side)], ['-PP--', '-QQ--']);
  commit(app);
  assert.equal(await blame(app), '-PP--');
  box.git(app, 'commit', '--amend', '-m', `Linked\n\nSession: ${other.id}`);
  assert.equal(await blame(app), '-QP--');
});

test('a commit lists the prompts of its own changes, deletions too, oldest first', async () => {
  const app = project({ 'a.js': fn('first') + fn('obsolete') + fn('last') });
  const { edit, write } = agent(app);
  edit('Earlier', 'a.js', 'firstResult', 'somethingElse');
  commit(app);
  edit('Remove it', 'a.js', fn('obsolete'), '');
  write('Rejected', 'b.js', fn('rejected'));
  write('Add b', 'b.js', fn('wanted'));
  commit(app);
  assert.deepEqual(await promptsBehind(box, app, 'HEAD'), ['Remove it', 'Add b']);
  assert.deepEqual(await promptsBehind(box, app, 'HEAD~'), ['Earlier']);
  assert.deepEqual(await promptsBehind(box, app, 'HEAD~2'), []);
});

test('a line is explained before the first commit, and outside git', async () => {
  const app = box.folder('plain');
  agent(app).write('P', 'src/a.js', 'go();\n');
  assert.equal(await blame(app, 'src/a.js'), 'P');
  box.git(app, 'init', '--quiet');
  box.git(app, 'add', '--all');
  const { commit: id, subject, sessions } = await box.json(['why', 'src/a.js:1'], { cwd: app });
  assert.deepEqual([id, subject, sessions[0].prompts, sessions[0].knownBy], [null, null, ['P'], ['content']]);
});

test('a short line keeps its prompt when its neighbour was changed before the commit', async () => {
  const app = project({ 'README.md': '' });
  const { write, edit } = agent(app);
  write('P', 'a.js', 'const a = 1;\nconst b = 2;\n');
  edit('Q', 'a.js', '2', '3');
  write('P', 'b.js', 'let x = 1;\nlet y = 2;\nlet z = 3;\n');
  box.write(join(app, 'b.js'), '// By hand\nlet x = 1;\nlet y = 5;\nlet z = 3;\n');
  assert.deepEqual([await blame(app), await blame(app, 'b.js')], ['PQ', '-P-P']);
});
