// Each problem that status can report: its command is run, the user does their part, and the problem is gone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { prepareCheckout } from '../../../lib/install/git-hooks/prepare.ts';
import { commitFile, createGitBox } from '../../support/commits.ts';
import {
  husky8,
  installAndPaste,
  lefthookConfig,
  pasteLines,
  preCommitConfig,
  useTools,
} from '../../support/hook-tools.ts';
import { fingerprint } from '../../support/sandbox.ts';

const box = createGitBox({ after });
useTools(box, 'lefthook', 'pre-commit');

const hook = (file: string, line: string) => `printf '#!/bin/sh\\n${line}\\n' >${file}; chmod +x ${file}`;
const OWN_FOLDER = 'mkdir own; git config core.hooksPath "$PWD/own"';
const LEFTHOOK = `printf '${lefthookConfig('exit 0')}' >lefthook.yml; git add -A; git commit -qm team; lefthook install`;
const PRE_COMMIT = `printf '${preCommitConfig('/usr/bin/true')}' >.pre-commit-config.yaml; git add -A; git commit -qm team; pre-commit install`;
const GLOBAL = 'mkdir "$PWD-hooks"; git config --global core.hooksPath "$PWD-hooks"';
const SIDE = 'git -c core.hooksPath=/dev/null worktree add -q --detach side';
const OWN_PATH = `git config extensions.worktreeConfig true; ${SIDE}; git -C side config --worktree core.hooksPath own`;

/** What is done before `init` and after it, what status then says, and the checkout that it is about. */
const CASES: Record<string, [before: string, after: string, message: RegExp, checkout?: string]> = {
  'a deleted hook': ['', 'rm .git/hooks/post-commit', /would not run in/],
  'a hook that is not executable': ['', 'chmod -x .git/hooks/pre-commit', /would not run in/],
  'a hook that became a binary': ['', 'cp /usr/bin/true .git/hooks/pre-commit', /would not run in/],
  'a deleted hooks folder': ['', 'rm -r .git/hooks', /a script that they call is missing/],
  'a damaged record': ['', 'echo { >.git/rootbound/git-hooks.json', /not valid JSON/],
  'a leftover lock': ['', 'mkdir .git/refs/notes; : >.git/refs/notes/rootbound.lock', /rootbound\.lock/],
  'a core.hooksPath that came later': ['', OWN_FOLDER, /would not run in/],
  'a later line that overrides the redirect': [
    `git config include.path other; ${OWN_FOLDER}`,
    'printf "[core]\\nhooksPath = later\\n" >>.git/config',
    /would not run in/,
  ],
  "a worktree's own core.hooksPath": ['', OWN_PATH, /would not run in .*side/, 'side'],
  "a worktree's own core.hooksPath under lefthook": [LEFTHOOK, OWN_PATH, /would not run in .*side/, 'side'],
  'a hook that is not passed on': [
    OWN_FOLDER,
    hook('own/reference-transaction', 'true'),
    /is not run as it should be/,
  ],
  "another tool's hook in rootbound's folder": [
    OWN_FOLDER,
    'cp /usr/bin/true "$(git rev-parse --git-path hooks)/pre-commit"',
    /Another tool has replaced/,
  ],
  'husky 8 in a worktree that no hook prepared': [
    `${husky8} install; ${husky8} add .husky/pre-commit true; git add -A; git commit -qm husky`,
    SIDE,
    /would not run in .*side/,
    'side',
  ],
  "a worktree that tracks husky's folder": [
    'git config core.hooksPath .husky/_',
    `${SIDE}; cd side; mkdir -p .husky/_; ${hook('.husky/_/pre-commit', 'true')}; git add -A; git commit -qm tracked`,
    /would not run in/,
    'side',
  ],
  'lefthook that came later': ['', LEFTHOOK, /do not call rootbound/],
  'a worktree without lefthook-local.yml': [LEFTHOOK, SIDE, /do not call rootbound in .*side/, 'side'],
  'a worktree with a lefthook-local.yml of its own': [
    LEFTHOOK,
    `${SIDE}; echo 'colors: false' >side/lefthook-local.yml`,
    /do not call rootbound in .*side/,
    'side',
  ],
  'a hook that lefthook has not installed': [LEFTHOOK, 'rm .git/hooks/post-commit', /lines for post-commit/],
  'a branch without the lines for pre-commit': [
    PRE_COMMIT,
    `${SIDE} HEAD~`,
    /do not call rootbound in .*side/,
    'side',
  ],
  'a hook that pre-commit has not installed': [
    PRE_COMMIT,
    'rm .git/hooks/post-commit',
    /lines for post-commit/,
  ],
  'links that pre-commit would lose': [PRE_COMMIT, 'git config --unset notes.rewriteRef', /lose its links/],
  'a missing line in a global hook': [GLOBAL, 'rm "$PWD-hooks/post-commit"', /for post-commit/],
  'a global hook that is not executable': [
    GLOBAL,
    'chmod -x "$PWD-hooks/pre-commit"',
    /lines for pre-commit/,
  ],
};

for (const [name, [before, after, message, checkout = '.']] of Object.entries(CASES)) {
  test(`status reports ${name}, and its command mends that`, async (t) => {
    t.after(() => box.trySh(box.dir, 'git config --global --unset core.hooksPath'));
    const app = box.newRepo();
    await box.sh(app, before);
    await installAndPaste(box, app);
    const levels = async () => (await box.status(app)).map((finding) => finding.next ?? finding.level);
    assert.deepEqual(await levels(), ['ok']);
    await box.trySh(app, after);
    const [found] = await box.status(app);
    assert.equal(found.level, 'problem');
    assert.match(found.message, message);
    const cwd = join(app, checkout);
    await pasteLines(box, cwd, await box.sh(box.dir, found.next));
    assert.deepEqual(await levels(), ['ok']);
    const { id, env } = box.session(cwd);
    assert.equal((await box.trySh(cwd, commitFile('a'), env)).status, 0);
    assert.deepEqual([box.linked(cwd), await box.refuses(cwd)], [[id], true]);
  });
}

test("a worktree's own hooks go on running, and uninstall leaves its config as it was", async () => {
  const app = box.newRepo();
  const side = join(app, 'side');
  await box.sh(app, `${OWN_PATH}; mkdir side/own; ${hook('side/own/pre-commit', 'echo own')}`);
  const config = () =>
    fingerprint(join(app, '.git'), /^(?!hooks|config$|worktrees$|worktrees\/side(\/config.*)?$)/);
  const before = config();
  await box.install(app);
  assert.equal((await box.trySh(side, commitFile('a'))).stderr, 'own\n');
  await box.uninstall(app);
  assert.deepEqual(config(), before);
});

test("lefthook's own files are left alone, and the lines that a worktree is given go with uninstall", async () => {
  const app = box.newRepo();
  await box.sh(app, LEFTHOOK);
  const hooks = () => fingerprint(join(app, '.git/hooks'), /^rootbound$/);
  const before = hooks();
  const { notes } = await box.install(app);
  assert.deepEqual(hooks(), before);
  await pasteLines(box, app, notes.join('\n'));
  const side = box.worktree(app, 'lefthook-side');
  prepareCheckout(box.root, side);
  assert.deepEqual([await box.refuses(side), box.git(side, 'status', '--porcelain')], [true, '']);
  await box.uninstall(app);
  assert.equal(fs.existsSync(join(side, '.config')), false);
});

test("what a tool wrote into rootbound's folder runs, and is kept by uninstall", async () => {
  const app = box.newRepo();
  await box.sh(app, OWN_FOLDER);
  await box.install(app);
  await box.sh(app, hook('"$(git rev-parse --git-path hooks)/pre-commit"', 'echo tool'));
  prepareCheckout(box.root, app);
  assert.deepEqual(
    [(await box.trySh(app, commitFile('a'))).stderr, await box.refuses(app)],
    ['tool\n', true],
  );
  assert.match((await box.uninstall(app)).notes.join(), /It is now .*own\/pre-commit/);
  assert.equal((await box.trySh(app, commitFile('b'))).stderr, 'tool\n');
});

test('pre-commit can be installed behind a redirect as the manual says', async () => {
  const app = box.newRepo({ '.pre-commit-config.yaml': preCommitConfig('/usr/bin/true') });
  await box.sh(app, 'ln -s /usr/bin/true .git/hooks/post-merge');
  await box.install(app);
  await box.sh(app, 'GIT_CONFIG=/dev/null pre-commit install');
  await installAndPaste(box, app);
  assert.deepEqual([(await box.status(app))[0].level, await box.refuses(app)], ['ok', true]);
});

test("under pre-commit that came later, rootbound's hooks run once, and the user's older one goes on", async () => {
  const app = box.newRepo();
  await box.sh(app, hook('.git/hooks/post-commit', 'echo older'));
  await box.install(app);
  await box.trySh(app, PRE_COMMIT);
  await installAndPaste(box, app);
  prepareCheckout(box.root, app);
  assert.match((await box.trySh(app, commitFile('a'), box.session(app).env)).stderr, /older/);
  assert.equal(JSON.parse(box.git(app, 'notes', '--ref=rootbound', 'show')).times.length, 1);
});
