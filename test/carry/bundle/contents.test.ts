// A bundle holds what was asked for, and nothing else.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { registerCheckout } from '../../../lib/sessions/register.ts';
import { exportFrom, sendOver, sessionsOf } from '../../support/carries.ts';
import { geminiPrompt, geminiSession } from '../../support/gemini-store.ts';
import { twoMachines } from '../../support/machines.ts';
import { createSandbox } from '../../support/sandbox.ts';
import {
  claudeMessage,
  claudeSession,
  codexSession,
  jsonLines,
  piSession,
  slugPath,
} from '../../support/stores.ts';

/** A session whose model writes one memory, and its line in the index. */
function remembering(box, cwd: string, name: string) {
  const [file, index] = [slugPath(box, cwd, `memory/${name}.md`), slugPath(box, cwd, 'memory/MEMORY.md')];
  box.write(file, `BODY-OF-${name}`);
  fs.appendFileSync(index, `- [LINE-OF-${name}](${name}.md)\n`);
  const call = { type: 'tool_use', name: 'Write', input: { file_path: file } };
  return claudeSession(box, cwd, { rest: jsonLines([{ type: 'assistant', message: { content: [call] } }]) });
}

const packed = (text: string) => [...new Set(text.match(/(BODY|LINE|PROMPT)-OF-\w+/g))].sort();

test('the prompts of other repositories under the project stay behind', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const folders = {
    top: app,
    sub: box.folder('app/src'),
    worktree: box.worktree(app, 'app/trees/one'),
    nested: box.repo('app/vendor/lib'),
    deleted: box.repo('app/scratch'),
  };
  registerCheckout(box.root, folders.deleted);
  claudeSession(box, folders.deleted, { prompt: 'PROMPT-OF-deleted' });
  fs.rmSync(folders.deleted, { recursive: true });
  claudeSession(box, app);
  const prompts = Object.entries(folders).map(([name, project]) => ({
    display: `PROMPT-OF-${name}`,
    project,
  }));
  box.write(join(box.config, 'history.jsonl'), jsonLines(prompts));
  assert.deepEqual(packed((await exportFrom(box, app)).text), [
    'PROMPT-OF-sub',
    'PROMPT-OF-top',
    'PROMPT-OF-worktree',
  ]);
});

test('the memory of a project with the same slug stays behind', async (t) => {
  const box = createSandbox(t);
  const [own, other] = [box.repo('my.app'), box.repo('my_app')];
  remembering(box, own, 'own');
  remembering(box, other, 'other');
  const { text, notes } = await exportFrom(box, own);
  assert.deepEqual(packed(text), ['BODY-OF-own', 'LINE-OF-own']);
  assert.match(notes, /Left out: the memory in .* since \S+my_app uses that folder too/);
});

test('--session packs only the memory that the session worked on', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app');
  const { id } = remembering(box, app, 'one');
  remembering(box, app, 'two');
  assert.deepEqual(packed((await exportFrom(box, app, { sessions: [id] })).text), [
    'BODY-OF-one',
    'LINE-OF-one',
  ]);
  assert.equal(packed((await exportFrom(box, app)).text).length, 4);
});

function editing(box, cwd: string, files: Record<string, string>, more: object[] = []) {
  const id = randomUUID();
  const lines = Object.entries(files).map(([name, path]) => {
    box.write(join(box.config, 'file-history', id, `${name}@v1`), `BODY-OF-${name}`);
    const backup = { backupFileName: `${name}@v1`, realParentDir: dirname(path) };
    return { type: 'file-history-delta', trackingPath: basename(path), backup };
  });
  box.write(join(box.config, 'file-history', id, 'unnamed@v1'), 'BODY-OF-unnamed');
  claudeSession(box, cwd, { id, rest: jsonLines([...lines, ...more]) });
}

test('rewind copies of ignored files and of files outside the project stay behind, and are named', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { '.gitignore': '.env*\n!.env.example\nsecrets/\ntrees\n', 'a b.txt': '' });
  const removed = box.worktree(app, 'app/trees/gone');
  registerCheckout(box.root, removed);
  box.git(app, 'worktree', 'remove', removed);
  const nested = box.repo('app/vendor/lib');
  editing(box, app, {
    env: `${app}/.env`,
    example: `${app}/.env.example`,
    tracked: `${app}/a b.txt`,
    deep: `${app}/secrets/gone/key`,
    outside: `${box.home}/.netrc`,
    nested: `${nested}/README.md`,
    goneenv: `${removed}/.env`,
    gonecode: `${removed}/code.js`,
  });
  const { text, notes } = await exportFrom(box, app);
  assert.deepEqual(packed(text), ['BODY-OF-example', 'BODY-OF-gonecode', 'BODY-OF-tracked']);
  assert.match(notes, /Left out: the rewind copies .*app\/\.env\b/);
  assert.doesNotMatch(notes, /whole of/);
});

test('the warning says so if the transcript has all of an ignored file', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { '.gitignore': '.env\n' });
  const toolUseResult = { filePath: `${app}/.env`, originalFile: 'KEY=1\n' };
  editing(box, app, { env: `${app}/.env` }, [{ type: 'user', toolUseResult }]);
  assert.match(
    (await exportFrom(box, app)).notes,
    /still has the whole of \S+app\/\.env, because a transcript/,
  );
});

test('a last line that lacks only its line end travels, once', async (t) => {
  const { desktop, laptop } = twoMachines(t);
  const { project } = desktop;
  const last = [
    [claudeSession(desktop, project), claudeMessage('id', project, 'LAST')],
    [piSession(desktop, project), { type: 'message', message: { role: 'user', content: 'LAST' } }],
    [codexSession(desktop, project), { type: 'response_item', payload: { role: 'user', content: 'LAST' } }],
    [geminiSession(desktop, project, { slug: 'app' }), geminiPrompt('LAST')],
  ] as const;
  for (const [{ transcript }, line] of last) fs.appendFileSync(transcript, JSON.stringify(line));
  await sendOver(desktop, laptop);
  assert.deepEqual(
    sessionsOf(laptop, laptop.project).map(
      ({ transcript }) => laptop.read(transcript).match(/LAST/g)?.length,
    ),
    [1, 1, 1, 1],
  );
  assert.equal((await sendOver(desktop, laptop)).changed + (await sendOver(laptop, desktop)).changed, 0);
});

test("a submodule's own rules decide over the rewind copies of its files", async (t) => {
  const box = createSandbox(t);
  const [app, lib] = [box.repo('app'), box.repo('lib', { '.gitignore': 'key\n' })];
  box.git(app, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', lib, 'lib');
  editing(box, app, { a: `${app}/lib/code.js`, b: `${app}/lib/key`, c: `${app}/code.js` });
  assert.deepEqual(packed((await exportFrom(box, app)).text), ['BODY-OF-a', 'BODY-OF-c']);
});

test('the warning also says so if a command has printed all of an ignored file', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { '.gitignore': '.env*\n' });
  const printed = { type: 'user', toolUseResult: { stdout: 'BODY-OF-shown' } };
  editing(box, app, { shown: `${app}/.env`, other: `${app}/.env.prod` }, [printed]);
  assert.match((await exportFrom(box, app)).notes, /still has the whole of \S+app\/\.env, because/);
});
