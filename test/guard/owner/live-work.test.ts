import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { actAs } from '../../support/callers.ts';
import { checkCommands } from '../../support/checked-commands.ts';
import { runningSession } from '../../support/running.ts';
import { createSandbox } from '../../support/sandbox.ts';

const FILES = {
  '.gitignore': '.claude/\nbuild/\n',
  'src/a.txt': 'alpha\nbeta\n',
  'src/b.txt': 'gamma\n',
  'docs/c.md': 'delta\n',
};
const WT = '.claude/worktrees/w';
const diffOf = (file: string) => `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-old\n+new\n`;

async function besideWorktree(t) {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  const tree = box.worktree(main, join(main, WT));
  const other = await runningSession(box, tree);
  // The worktree is its own as a whole, so these need no record.
  box.write(join(tree, 'src/a.txt'), 'changed\n');
  box.write(join(tree, 'notes/new.txt'), 'new\n');
  box.write(join(tree, 'build/out.js'), '');
  /** Each is a new session, since a call that passes may bind its caller. */
  const fromMain = async () => {
    const caller = actAs(box, randomUUID());
    await caller.start(main);
    return caller;
  };
  return {
    box,
    main,
    tree,
    other,
    fromMain,
    judge: async (line: string) => (await fromMain()).judge(main, line),
  };
}

const FROM_MAIN = [
  `git worktree remove --force ${WT}`,
  'git worktree remove -f w',
  'rm -rf .claude/worktrees',
  'rm -rf .claude',
  `rm ${WT}/notes/new.txt`,
  `mv ${WT} /tmp/elsewhere`,
  `git worktree move ${WT} ../elsewhere`,
  'git worktree move w ../elsewhere',
  `cd ${WT} && git ls-files -o --exclude-standard | xargs rm`,
  'git clean -ffdx',
  'git clean -ffdX',
  `git -C ${WT} reset --hard`,
  `cd ${WT} && git checkout .`,
  `git -C ${WT} clean -fd`,
  `git -C ${WT} stash`,
  `git -C ${WT} add -A`,
  `git -C ${WT} commit -am done`,
  "find . -name '*.txt' -exec sed -i s/a/b/ {} +",
  "find . -name '*.txt' -exec sed -i s/a/b/ {} \\;",
  'find . -name new.txt -delete',
  "find . -name '*.txt' -print0 | xargs -0 perl -pi -e s/a/b/",
  'grep -rl changed . | xargs sed -i s/a/b/',
  `echo x > ${WT}/src/a.txt`,
  `echo x >> ${WT}/src/a.txt`,
  `cp src/a.txt ${WT}/src/a.txt`,
  'for w in .claude/worktrees/*; do git worktree remove --force "$w"; done',
  'git merge-base --is-ancestor w main && git worktree remove --force w',
  'git status --short && git worktree remove --force w',
  `git worktree remove ${WT} || rm -rf ${WT}`,
  "git worktree list --porcelain | grep '^worktree ' | cut -d' ' -f2 | xargs -n1 git worktree remove -f",
  `git --work-tree=${WT} checkout -- .`,
  `rsync -a --delete src/ ${WT}/src/`,
  `git -C ${WT} rebase --autostash main`,
  `git -C ${WT} mv src lib`,
  `cd ${WT} && git pull --rebase --autostash`,
  `git -C ${WT} -c merge.autoStash=true merge main`,
  `trap 'git worktree remove --force w' EXIT; npm test`,
  `git -C ${WT} apply <<'END'\n${diffOf('src/a.txt')}END`,
  `patch -d ${WT} -p1 <<'END'\n${diffOf('src/a.txt')}END`,
];

const HARMLESS_FROM_MAIN = [
  `git worktree remove ${WT}`,
  'git worktree prune',
  'git worktree lock w',
  'git worktree add ../spare && git worktree move ../spare ../other',
  'git ls-files -o --exclude-standard | xargs rm',
  `rm -rf ${WT}/build`,
  'rm -rf .claude/cache build',
  'git clean -fdx',
  'git clean -ffd',
  'git clean -nffdx',
  'git clean -ffdx -e .claude',
  'git clean -ffdx src',
  'git reset --hard',
  'git add -A && git commit -m all',
  `git -C ${WT} status && git -C ${WT} diff`,
  `git -C ${WT} checkout -- docs`,
  `git -C ${WT} clean -f src`,
  `git -C ${WT} reset`,
  "find . -name '*.md' -exec sed -i s/a/b/ {} +",
  "find . -path ./.claude -prune -o -name '*.txt' -exec sed -i s/a/b/ {} +",
  "find . -name '*.txt' -exec grep -l a {} +",
  `echo x > ${WT}/src/added.txt`,
  `cp ${WT}/src/a.txt src/a.txt`,
  `cp -r docs ${WT}/more-docs`,
  'grep -rl alpha . | xargs sed -i s/a/b/',
  'grep -rl --exclude-dir=.claude changed . | xargs sed -i s/a/b/',
  'grep -rl changed . | grep -v worktrees | xargs sed -i s/a/b/',
  "sed -i s/a/b/ $(grep -rl --include='*.md' changed)",
  'git grep -l alpha | xargs sed -i s/a/b/',
  `echo 'rm -rf ${WT}'`,
  `if [ -z "$(git -C ${WT} status --porcelain)" ]; then git worktree remove --force w; fi`,
  'find . -type f -exec chmod 644 {} +',
  'find .claude/worktrees -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +',
  'find . -type f -empty -delete',
  `touch ${WT}/src/a.txt`,
  `git -C ${WT} submodule update --init --force`,
  `git -C ${WT} diff | git apply`,
  `git -C ${WT} rebase main`,
  `git -C ${WT} mv src/b.txt docs`,
  `git -C ${WT} rebase --autostash --no-autostash main`,
  `git -C ${WT} -c merge.autoStash=true rebase main`,
  'git rebase --autostash w',
  `git -C ${WT} apply <<'END'\n${diffOf('src/b.txt')}END`,
  `patch -d ${WT} -p1 <<'END'\n${diffOf('src/b.txt')}END`,
];

test("a running session's worktree, from main", async (t) => {
  const { box, main, tree, other, fromMain, judge } = await besideWorktree(t);
  await checkCommands(t, judge, 'ask', FROM_MAIN, HARMLESS_FROM_MAIN);

  await t.test('the question names the session, its title and the files', async () => {
    assert.equal(
      (await judge('rm -rf .claude/worktrees')).reason.split('\n')[0],
      `\`rm -rf .claude/worktrees\` would destroy uncommitted work of the running claude session ${other.id} ("Retry uploads"), in ${tree}: src/a.txt, notes/new.txt.`,
    );
  });
  await t.test('a client that cannot ask refuses', async () => {
    const objection = await (await fromMain()).judge(main, 'git clean -ffdx', { canAsk: false });
    assert.equal(objection.decision, 'deny');
  });
  await t.test('an edit of a changed file is asked about', async () => {
    assert.equal((await (await fromMain()).write(main, join(tree, 'src/a.txt')))?.decision, 'ask');
  });
  await t.test('adding a file there gives no right to the rest', async () => {
    const caller = await fromMain();
    assert.equal(await caller.write(main, join(tree, 'src/added.txt')), undefined);
    assert.equal((await caller.judge(tree, 'git reset --hard'))?.decision, 'ask');
  });
  await t.test('the session itself may do it', async () => {
    assert.equal(await other.judge(tree, 'git reset --hard && git clean -fd'), undefined);
  });
  await t.test('it passes with the guard off', async () => {
    const file = box.write(join(main, '.rootbound.json'), '{"editGuard":{"mode":"off"}}');
    assert.equal(await judge('rm -rf .claude'), undefined);
    fs.rmSync(file);
  });
  await t.test(
    'a session whose pid has gone to another program is not running',
    { skip: process.platform !== 'linux' },
    async () => {
      other.announce({ procStart: '1' });
      assert.equal(await judge('rm -rf .claude'), undefined);
      other.announce();
    },
  );
  await t.test('all of it passes once the session is killed', async () => {
    await other.kill();
    for (const line of FROM_MAIN) assert.equal(await judge(line), undefined, line);
  });
});

test('a search that meets 500 files first still reaches the worktree', async (t) => {
  const { box, main, judge } = await besideWorktree(t);
  for (let index = 0; index < 500; index++) box.write(join(main, `${index}.txt`), '');
  for (const end of ['+', '\\;'])
    assert.equal((await judge(`find . -name '*.txt' -exec sed -i s/a/b/ {} ${end}`))?.decision, 'ask', end);
});

test('a session that only looks at a worktree does not hold it', async (t) => {
  const { box, main, tree, other, judge } = await besideWorktree(t);
  await other.kill();
  const looker = await runningSession(box, main);
  box.write(join(box.config, 'rootbound/session_cwd', looker.id), tree);
  assert.equal(await judge(`git worktree remove --force ${WT}`), undefined);
});

test('a question names every session that the call would harm', async (t) => {
  const { box, main, other, judge } = await besideWorktree(t);
  const second = await runningSession(box, box.worktree(main, join(main, '.claude/worktrees/x')));
  second.wrote('second.txt', 'x\n');
  const { reason } = await judge('rm -rf .claude/worktrees');
  assert.deepEqual(reason.match(/(?<=claude session )\S+/g), [other.id, second.id]);
});

test('a question names the files of every step', async (t) => {
  const { judge } = await besideWorktree(t);
  const { reason } = await judge(`cd ${WT} && git reset --hard && git clean -fd`);
  assert.match(reason, /: src\/a\.txt\.\n.*: notes\/new\.txt\.\n/);
});

test("a session that has added a file to another's worktree is not named as its owner", async (t) => {
  const { box, main, tree, other, judge } = await besideWorktree(t);
  await (await runningSession(box, main)).write(main, join(tree, 'task.md'));
  const { reason } = await judge(`git -C ${WT} reset --hard`);
  assert.deepEqual(reason.match(/(?<=claude session )\S+/g), [other.id]);
});

test('a session that came from main holds the worktree in which it works', async (t) => {
  const { box, main, tree, other, judge } = await besideWorktree(t);
  await other.kill();
  await (await runningSession(box, main)).write(main, join(tree, 'src/b.txt'));
  assert.equal((await judge(`git worktree remove --force ${WT}`))?.decision, 'ask');
});

test("a clone in a running session's worktree is its work", async (t) => {
  const { box, tree, judge } = await besideWorktree(t);
  box.repo(join(tree, 'clone'));
  assert.match((await judge(`rm -rf ${WT}`)).reason, /: src\/a\.txt, clone, /);
});

test('a grep that has 1,500 uncommitted files to search finds the last', async (t) => {
  const { box, tree, judge } = await besideWorktree(t);
  for (let index = 0; index < 1500; index++) box.write(join(tree, `many/${index}`), '');
  box.write(join(tree, 'zebra.txt'), 'stripes\n');
  assert.match((await judge('grep -rl stripes . | xargs sed -i s/a/b/')).reason, /: zebra\.txt\./);
});

async function inOneCheckout(t) {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  const [other, me] = [await runningSession(box, main), await runningSession(box, main, 'Write the docs')];
  other.edited('src/a.txt', 'beta', 'their line');
  other.wrote('src/theirs.txt', 'their file\n');
  me.edited('docs/c.md', 'delta', 'my line');
  me.wrote('docs/my notes.md', 'my file\n');
  box.write(join(main, 'src/b.txt'), "the user's\n");
  return { box, main, other, me, judge: (line: string, cwd = main) => me.judge(cwd, line) };
}

const IN_ONE_CHECKOUT = [
  'git reset --hard',
  'git checkout .',
  'git checkout -f',
  'git restore src',
  "git restore '*.txt'",
  'git clean -fd',
  'git stash',
  'git stash -u -- src/theirs.txt',
  'git stash && npm test; git stash pop',
  'git add -A',
  'git add .',
  'git add -u',
  'cd docs && git add :/',
  'git commit -am all',
  'git commit -m all src',
  'git add $(git diff --name-only)',
  'git ls-files -m | xargs git add',
  'git diff --name-only HEAD | xargs git checkout --',
  'git diff --name-only -z -- src | xargs -0 git restore',
  'git ls-files --others --exclude-standard | xargs rm',
  'rm -r src',
  'git show HEAD:src/a.txt > src/a.txt',
  'sed -i s/line/row/ src/a.txt',
  'git pull --autostash',
  'git commit --all --fixup HEAD',
  'git commit -a --squash HEAD --cleanup strip',
  'git mv src/a.txt docs/',
  `git apply -R <<'END'\n${diffOf('src/a.txt')}END`,
];

const HARMLESS_IN_ONE_CHECKOUT = [
  'git reset',
  'git reset --soft HEAD',
  'git add $(git diff --name-only -- docs)',
  'git diff --name-only | grep docs | xargs git add',
  'git diff --name-only --cached | xargs git add',
  'git diff --name-only --diff-filter=D | xargs git add',
  'git diff --name-only | xargs npx prettier --write',
  'for f in $(git diff --name-only); do case $f in docs/*) git add $f;; esac; done',
  'cd docs && git ls-files -o --exclude-standard | xargs rm',
  'git checkout -- docs/c.md',
  'git checkout -b topic',
  'git restore src/b.txt',
  "git restore '*.md'",
  'git clean -f docs',
  'git clean -n',
  'git stash push -u -- docs',
  'git stash list',
  'git add docs && git commit -m docs',
  'cd docs && git add .',
  "git add -A -- ':!src'",
  'git add -n -A',
  'git commit -m docs docs/c.md',
  'rm -r docs',
  'echo more >> src/a.txt',
  'cp src/theirs.txt docs/',
  'prettier --write .',
  'git pull',
  'git commit --trailer src -m docs',
  'git mv docs/c.md src',
  `git apply -R <<'END'\n${diffOf('docs/c.md')}END`,
];

test('two sessions in one checkout', async (t) => {
  const { box, main, other, me, judge } = await inOneCheckout(t);
  await checkCommands(t, judge, 'ask', IN_ONE_CHECKOUT, HARMLESS_IN_ONE_CHECKOUT);

  await t.test("only the other session's files are named", async () => {
    assert.match(
      (await judge('git add -A')).reason,
      /\("Retry uploads"\), in \S+: src\/a.txt, src\/theirs.txt\.\n/,
    );
  });
  await t.test('a plain commit takes what the other has staged, unless that is unstaged first', async () => {
    box.git(main, 'add', 'src/a.txt');
    assert.equal((await judge('git add docs && git commit -m docs'))?.decision, 'ask');
    assert.equal(await judge('git restore --staged src && git add docs && git commit -m docs'), undefined);
    box.git(main, 'reset');
  });
  await t.test('a file that both have edited may be committed by either, but not discarded', async () => {
    me.edited('src/a.txt', 'alpha', 'my other line');
    assert.equal(await judge('git add src/a.txt'), undefined);
    assert.equal((await judge('git restore src/a.txt'))?.decision, 'ask');
  });
  await t.test('such a file is not swept up without being named', async () => {
    assert.match((await judge('git commit -am all')).reason, /: src\/a\.txt\.\n[^]*passes if you name it/);
  });
  await t.test('all of it passes once the other has ended', async () => {
    await other.kill();
    for (const line of IN_ONE_CHECKOUT) assert.equal(await judge(line), undefined, line);
  });
});

for (const line of [
  'git add -A',
  'git commit -am all',
  'git stash -u',
  'git reset --hard',
  'git checkout ..',
  'git clean -fd ..',
  'cd .. && git add .',
]) {
  test(`the command offered for "${line}" acts on the caller's files alone`, async (t) => {
    const { box, main, me, judge } = await inOneCheckout(t);
    const state = (folder: string) => box.git(main, 'status', '--porcelain=v2', folder);
    const [theirs, mine, cwd] = [state('src'), state('docs'), join(main, 'docs')];
    const [, offered] = /your own files: (.*)/.exec((await judge(line, cwd)).reason);
    assert.equal(await me.run(cwd, offered), undefined);
    assert.equal(state('src'), theirs);
    assert.notEqual(state('docs'), mine);
  });
}

test("a command is asked about just when git's settings make it stash the other's files", async (t) => {
  const { box, main, judge } = await inOneCheckout(t);
  const ahead = box.worktree(main, 'ahead');
  box.git(ahead, 'commit', '--allow-empty', '-m', 'Ahead');
  const start = box.git(main, 'rev-parse', 'HEAD');
  const config = box.read(join(main, '.git/config'));
  for (const [settings, line] of [
    ['[rebase]\nautoStash', 'git rebase ahead'],
    ['[rebase]\nautoStash = off', 'git rebase ahead'],
    ['[rebase]\nautoStash = true', 'git -c rebase.autoStash=false rebase ahead'],
    ['[rebase]\nautoStash = true', 'git rebase --no-autostash ahead'],
    ['[rebase]\nautoStash = true', 'git rebase --continue'],
    ['[rebase]\nautoStash = true', 'git merge ahead'],
    ['[rebase]\nautoStash = true', 'git pull . ahead'],
    ['[rebase]\nautoStash = true\n[pull]\nrebase = merges', 'git pull . ahead'],
    ['[rebase]\nautoStash = true\n[pull]\nrebase = true', 'git pull --no-rebase . ahead'],
    ['[rebase]\nautoStash = true\n[branch "main"]\nrebase = true', 'git pull . ahead'],
    ['[merge]\nautoStash = true', 'git pull --no-rebase . ahead'],
    ['[merge]\nautoStash = true', 'git merge ahead'],
  ]) {
    box.write(join(main, '.git/config'), `${config}${settings}\n`);
    // With a commit of its own, a pull is no mere fast-forward.
    box.git(main, 'reset', '--soft', start);
    box.git(main, 'commit', '--allow-empty', '-m', 'Here');
    const isAsked = (await judge(line)) !== undefined;
    const { stdout, stderr } = await box.run('sh', ['-c', line], { cwd: main });
    assert.equal(isAsked, /Created autostash/.test(stdout + stderr), `${settings} ${line}`);
  }
});

test('the way on from an autostash leaves the files where they are', async (t) => {
  const { box, main, me, judge } = await inOneCheckout(t);
  box.git(box.worktree(main, 'ahead'), 'commit', '--allow-empty', '-m', 'Ahead');
  const line = 'git merge --autostash ahead';
  const [, flag] = /With (\S+) at its end/.exec((await judge(line)).reason);
  assert.equal(await me.run(main, `${line} ${flag}`), undefined);
  assert.equal(box.git(main, 'log', '-1', '--format=%s'), 'Ahead');
});

for (const verb of ['merge', 'cherry-pick']) {
  test(`giving up a ${verb} passes, and keeps what the other has not staged`, async (t) => {
    const { box, main, me } = await inOneCheckout(t);
    const side = box.worktree(main, 'side');
    for (const checkout of [main, side]) {
      box.git(checkout, 'add', box.write(join(checkout, 'both.txt'), checkout));
      box.git(checkout, 'commit', '-m', 'Both');
    }
    await me.run(main, `git ${verb} side`);
    assert.equal(await me.run(main, `git ${verb} --abort`), undefined);
    assert.deepEqual(
      ['both.txt', 'src/a.txt'].map((name) => box.read(join(main, name))),
      [main, 'alpha\ntheir line\n'],
    );
  });
}

test('a commit takes what the other has staged, unless it has --only', async (t) => {
  const { box, main, judge } = await inOneCheckout(t);
  box.git(main, 'add', 'src/a.txt');
  await checkCommands(t, judge, 'ask', ['git commit --amend -m x'], ['git commit --amend --only -m x']);
});

test("removing a clean worktree is asked about if a running session's lies in it", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  const outer = box.worktree(main, 'outer');
  const inner = box.worktree(main, join(outer, WT));
  (await runningSession(box, inner)).wrote('new.txt', 'new\n');
  assert.equal((await actAs(box, 'me').judge(main, `git worktree remove ${outer}`))?.decision, 'ask');
  box.git(main, 'worktree', 'remove', outer);
  assert.equal(fs.existsSync(inner), false);
});

test('reset --merge is asked about for what the other has staged, which it wipes', async (t) => {
  const { box, main, judge } = await inOneCheckout(t);
  assert.equal(await judge('git reset --merge'), undefined);
  box.git(main, 'add', 'src/a.txt');
  assert.equal((await judge('git reset --merge'))?.decision, 'ask');
  box.git(main, 'reset', '--merge');
  assert.equal(box.read(join(main, 'src/a.txt')), FILES['src/a.txt']);
});

test('the commit that is offered keeps the message', async (t) => {
  const { box, main, me, judge } = await inOneCheckout(t);
  await me.run(main, /your own files: (.*)/.exec((await judge('git commit -am "It\'s done"')).reason)[1]);
  assert.equal(box.git(main, 'log', '-1', '--format=%s'), "It's done");
});

test('the command offered to a caller outside the checkout works from there', async (t) => {
  const { box, main, me, judge } = await inOneCheckout(t);
  const { reason } = await judge('git -C app add -A', box.dir);
  await me.run(box.dir, /your own files: (.*)/.exec(reason)[1]);
  assert.equal(box.git(main, 'diff', '--staged', '--name-only'), 'docs/c.md\ndocs/my notes.md');
});

test('a session that works from a folder above the project has its files there', async (t) => {
  const box = createSandbox(t);
  const main = box.repo('code/app', FILES);
  (await runningSession(box, box.path('code'))).edited('app/src/a.txt', 'beta', 'their line');
  assert.equal((await actAs(box, 'me').judge(main, 'git reset --hard'))?.decision, 'ask');
});

test("what makes a file a session's own", async (t) => {
  const box = createSandbox(t);
  const main = box.repo('app', FILES);
  const other = await runningSession(box, main);
  const isTheirs = async (name: string) =>
    (await actAs(box, 'me').judge(main, `git stash push -u -- '${name}'`)) !== undefined;

  await t.test('not an edit that has been committed since', async () => {
    other.edited('src/a.txt', 'beta', 'their line');
    box.git(main, 'commit', '-am', 'Theirs');
    fs.appendFileSync(join(main, 'src/a.txt'), "the user's\n");
    assert.equal(await isTheirs('src/a.txt'), false);
  });
  await t.test('not an edit that has been undone', async () => {
    other.edited('src/b.txt', 'gamma', 'their line');
    box.write(join(main, 'src/b.txt'), "gamma\nthe user's\n");
    assert.equal(await isTheirs('src/b.txt'), false);
  });
  await t.test('an edit that a formatter has gone over', async () => {
    other.wrote('src/f.js', "call( 'x' )\n");
    box.write(join(main, 'src/f.js'), 'call("x");\r\n');
    assert.equal(await isTheirs('src/f.js'), true);
  });
  await t.test('an edit that only takes a line away', async () => {
    other.edited('src/a.txt', 'alpha\n', '');
    assert.equal(await isTheirs('src/a.txt'), true);
  });
  await t.test('a write through the shell', async () => {
    await other.ran("echo written > 'src/é x.txt'");
    assert.equal(await isTheirs('src/é x.txt'), true);
  });
  await t.test('a deletion through the shell', async () => {
    await other.ran('rm docs/c.md');
    assert.equal(await isTheirs('docs/c.md'), true);
  });
  await t.test('not a file of 100,000 lines that has been committed since', async () => {
    other.wrote('long.txt', Array.from({ length: 100_000 }, (_, index) => `row ${index}\n`).join(''));
    box.git(main, 'add', 'long.txt');
    box.git(main, 'commit', '-m', 'Long');
    fs.appendFileSync(join(main, 'long.txt'), "the user's\n");
    assert.equal(await isTheirs('long.txt'), false);
  });
  await t.test('not a file of the same name in another checkout', async () => {
    const tree = box.worktree(main, 'tree');
    box.write(join(tree, 'src/f.js'), "call( 'x' )\n");
    assert.equal(await actAs(box, 'third').judge(tree, 'git clean -f'), undefined);
  });
});
