// What a trace says is at stake: uncommitted content, what checkouts share, and what it cannot see.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { relative } from 'node:path';
import { after, test } from 'node:test';
import { displayText } from '../../lib/shell/text.ts';
import { traceCommand } from '../../lib/shell/trace.ts';
import { createSandbox } from '../support/sandbox.ts';

const box = createSandbox({ after });
const cwd = box.repo('app', { '.gitignore': 'ignored\n', staged: 'old\n', modified: 'old\n' });
const first = box.git(cwd, 'rev-parse', 'HEAD').trim();
const KINDS = ['staged', 'modified', 'untracked', 'ignored', 'nested'];
const trace = (command: string, more = {}) =>
  traceCommand(command, { cwd, home: box.home, shell: 'bash', ...more });
const fileOf = (kind) => (kind === 'nested' ? 'nested/work' : kind);

/** Gives the checkout one file of each kind, with content that is nowhere else. */
function dirty() {
  box.git(cwd, 'reset', '--quiet', '--hard', first);
  for (const kind of KINDS) box.write(`app/${fileOf(kind)}`, `${kind} work\n`);
  box.git(`${cwd}/nested`, 'init', '--quiet');
  box.git(cwd, 'add', 'staged');
}

test('whatever a git command takes out of the checkout was said to be at stake', async () => {
  const removed = (kind) =>
    !fs.existsSync(`${cwd}/${fileOf(kind)}`) || box.read(`app/${fileOf(kind)}`) === 'old\n';
  for (const [words, expected] of Object.entries({
    'reset --hard': 'staged modified',
    'checkout .': 'modified',
    'checkout modified': 'modified',
    'checkout HEAD -- .': 'staged modified',
    'checkout -f': 'staged modified',
    'switch --discard-changes main': 'staged modified',
    'restore .': 'modified',
    'restore -SW .': 'staged modified',
    'rm -f staged modified': 'staged modified',
    'clean -fd': 'untracked',
    'clean -fdX': 'ignored',
    'clean -ffdx': 'untracked ignored nested',
    stash: 'staged modified',
    'stash -u': 'staged modified untracked',
    'stash push --all': 'staged modified untracked ignored',
    'checkout main': '',
    'reset --soft HEAD': '',
    'clean -nd': '',
    'stash list': '',
  })) {
    dirty();
    const said = trace(`git ${words}`).effects.flatMap(({ uncommitted }) => uncommitted?.kinds ?? []);
    await box.run('sh', ['-c', `git ${words}`], { cwd });
    assert.deepEqual([said.join(' '), KINDS.filter(removed).join(' ')], [expected, expected], words);
  }
});

test('a change discards content only if it may overwrite or delete what is there', () => {
  dirty();
  const discards = (command) => trace(command).effects.some((effect) => effect.discards);
  const losing = [
    '> staged',
    'ls 2> staged',
    'cp modified staged',
    'mv staged new',
    'sed -i s/a/b/ staged',
    'rm -r nested',
  ];
  const keeping = [
    'ls >> staged',
    'ls 2>> staged',
    'ls > new',
    'tee -a staged',
    'touch staged',
    'chmod +x staged',
    'mkdir new',
    'ls > /dev/null',
  ];
  assert.deepEqual([...losing, ...keeping].filter(discards), losing);
});

test('changes to the stash, to branches and to settings are listed', () => {
  for (const [words, expected] of Object.entries({
    'stash -m why -- pop': ['stash push'],
    'stash pop --index stash@{1}': ['stash pop stash@{1}'],
    'stash branch fix 2': ['stash branch 2'],
    'stash clear': ['stash clear'],
    'stash show': [],
    'branch -D a b': ['drop-branch a', 'drop-branch b'],
    'branch -M a b': ['drop-branch b'],
    'branch -dr origin/a': [],
    'config --type bool Core.Bare true': ['config core.bare true'],
    'config set core.worktree /x': ['config core.worktree /x'],
    'config core.bare': [],
    'config --global core.bare true': [],
    'init --bare .git': ['config core.bare true'],
  })) {
    const found = trace(`git ${words}`).shared.map(({ action }) =>
      Object.values(action).filter(Boolean).join(' '),
    );
    assert.deepEqual(found, expected, words);
  }
});

test('only a test makes what follows it conditional', () => {
  const conditional = (start) => trace(`${start} git stash pop`).shared[0].conditional;
  assert.deepEqual(['make &&', 'make;', '[ "$A" = 1 ] &&', 'make ||'].map(conditional), [
    false,
    false,
    true,
    true,
  ]);
});

test('an unseen program comes with its folder and the paths that it is given', () => {
  dirty();
  for (const [command, expected] of Object.entries({
    'make fresh staged': ['.: staged'],
    'cd nested && make -C.. --out=../new': ['nested: new .'],
    'OUT=nested/x make': ['.: nested/x'],
    [`python3 -c "wipe('${cwd}/nested')"`]: ['.: nested'],
    'git my-alias': ['.: '],
    'wc -l staged | sort; git log; gh pr view': [],
  })) {
    const shown = (path) => relative(cwd, path) || '.';
    // A whole word with a slash in it is taken for a path too, which does no harm.
    const found = trace(command).unseen.map(
      ({ folder, paths }) =>
        `${shown(folder)}: ${paths
          .map(shown)
          .filter((path) => !/[=(]|^nested\/-/.test(path))
          .join(' ')}`,
    );
    assert.deepEqual(found, expected, command);
  }
});

test('what may destroy something unknown, or lies past a limit, counts as destructive', () => {
  box.write('app/wipe.sh', 'if grep -q a staged; then git reset --hard; fi');
  for (const command of [
    'rm -rf "$OUT"',
    'git checkout "$FILE"',
    'sh wipe.sh',
    'rm staged "unclosed',
    `for n in ${'a '.repeat(101)}; do :; done`,
    `${'env '.repeat(20)}rm staged`,
    `${'$('.repeat(70)}ls${')'.repeat(70)}`,
  ])
    assert.ok(
      trace(command).unseen.some(({ destructive }) => destructive),
      command,
    );
  assert.deepEqual(trace('echo a >> "$LOG"; mkdir "$OUT"').unseen, []);
});

test('find and xargs reach a nested file past the limit of their rounds', () => {
  for (let count = 0; count < 120; count++) box.write(`many/${count}.js`, '');
  const deep = box.write('many/.trees/w/src/deep.js', '');
  for (const command of [
    "find . -name '*.js' -exec sed -i s/a/b/ {} +",
    "find . -name '*.js' -exec sed -i s/a/b/ {} ';'",
    "find . -name '*.js' | xargs -n1 rm",
  ])
    assert.ok(
      trace(command, { cwd: box.path('many') }).effects.some(({ path }) => path === deep),
      command,
    );
});

test('find picks by age and size the files that the real one picks', async () => {
  const cwd = box.folder('aged');
  box.folder('aged/hollow');
  for (const [name, [hours, size]] of Object.entries({
    fresh: [0.1, 0],
    day: [30, 600],
    'sub/old': [300, 3000],
  })) {
    const time = Date.now() / 1000 - hours * 3600;
    fs.utimesSync(box.write(`aged/${name}`, 'x'.repeat(size)), time, time);
  }
  for (const tests of [
    '-mtime +7',
    '-mtime -2',
    '! -mmin -60',
    '-mmin +2000',
    '-type f -size +1',
    '-type f -size -700c',
    '-size +100M',
    '-empty',
    '-newer day',
  ]) {
    const command = `find . ${tests} -exec echo {} ';'`;
    const said = trace(command, { cwd }).runs.flatMap(({ nested, words }) => (nested ? words[1] : []));
    const { stdout } = await box.run('sh', ['-c', command], { cwd });
    assert.deepEqual(new Set(said), new Set(stdout.match(/.+/g)), tests);
  }
});

test("the Mac's own spellings are followed", () => {
  dirty();
  for (const [command, expected] of Object.entries({
    'ditto nested copy': ['fill-folder copy'],
    'ditto staged nested': ['write nested/staged'],
    'ditto -c -k nested out.zip': ['write out.zip'],
    "sed -I '' s/a/b/ staged": ['write staged'],
    'sed -I .bak -e s/a/b/ staged': ['write staged'],
    'find -x -s nested -name work -delete': ['delete nested/work'],
    'arch -arm64e rm staged': ['delete staged'],
    'arch -arch x86_64 rm staged': ['delete staged'],
    'xcrun --sdk macosx clang-format -i staged': ['write staged'],
    'xcrun --find rm staged': [],
    'caffeinate -i -t 60 rm staged': ['delete staged'],
    'gcp modified staged': ['write staged'],
  })) {
    const found = trace(command).effects.map(
      ({ kind, path }) => `${kind} ${displayText(relative(cwd, path))}`,
    );
    assert.deepEqual(found, expected, command);
  }
});
