import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createSandbox, repository } from '../support/sandbox.ts';

const commands = fs
  .readdirSync(join(repository, 'lib/cli/commands'))
  .map((file) => file.replace(/\.ts$/, ''));

const tooWide = (text: string) => text.split('\n').filter((line) => line.length > 80);

test('the help lists every command, and fits 80 columns', async (t) => {
  const help = await createSandbox(t).ok(['--help']);
  for (const name of commands) assert.match(help, new RegExp(`^  rootbound ${name}\\b`, 'm'));
  assert.deepEqual(tooWide(help), []);
  assert.match(
    help,
    /\.\n\nWork in worktrees, and get work back:\n {2}rootbound status[^]*\n\nSeldom needed:\n {2}rootbound prune/,
  );
  assert.match(help, /^Examples:/m);
  const unfolded = help.replace(/\n {20,}/g, ' ');
  assert.match(unfolded, /and this repository's\n/, 'a line is folded between words');
  assert.match(unfolded, /what is wrong, and the fix\n/);
});

test('a misspelt command exits with 2, and names the likely one', async (t) => {
  const { status, stderr } = await createSandbox(t).rootbound(['stauts']);
  assert.equal(status, 2);
  assert.match(stderr, /no such command\. Did you mean status\?/);
});

for (const name of commands) {
  test(`${name} --help has an example and fits 80 columns`, async (t) => {
    const help = await createSandbox(t).ok([name, '--help']);
    assert.match(help, new RegExp(`^Examples:\\n(.*\\n)*? +rootbound ${name}\\b`, 'm'));
    const examples = help.split('Examples:\n')[1].split('\n\n')[0].trimEnd().split('\n');
    for (const line of examples)
      assert.match(line, /^( +# | +rootbound |[A-Z])/, 'a folded example cannot be pasted');
    assert.deepEqual(tooWide(help), []);
  });
}

test('bash completes commands and their options with the script that `completion` prints', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  const script = `
    eval "$(rootbound completion)"
    COMP_WORDS=(rootbound "$@") COMP_CWORD=$#
    $(complete -p rootbound | sed 's/.*-F \\([^ ]*\\).*/\\1/')
    echo "\${COMPREPLY[@]}"`;
  const env = { PATH: `${box.path('home/.local/bin')}:${box.env.PATH}` };
  const complete = async (...words) =>
    (await box.run('bash', ['-c', script, 'bash', ...words], { env })).stdout.trim().split(' ').sort();
  assert.deepEqual(await complete('un'), ['undo', 'uninstall', 'unwrap']);
  assert.deepEqual(await complete('prune', '--ol'), ['--older-than']);
  assert.deepEqual(await complete('uninstall', '--pu'), ['--purge']);
  assert.deepEqual(await complete('wrap', 'files', '--ke'), ['--keep']);
  assert.equal((await box.json(['init'])).changed, false, 'completing a command does not run it');
});

test('a root that is a file is refused by name', async (t) => {
  const box = createSandbox(t);
  const file = box.write('settings.json', '{}');
  const { status, stderr } = await box.rootbound(['status', '--root', file]);
  assert.deepEqual([status, stderr], [1, `rootbound: The root ${file} is not a folder.\n`]);
});

test('help before a command runs nothing, whatever follows it', async (t) => {
  const box = createSandbox(t);
  const said = await box.ok(['help', 'once', 'key', '--', 'sh', '-c', 'touch ran']);
  assert.deepEqual([said.startsWith('rootbound once'), fs.existsSync(box.path('ran'))], [true, false]);
});
