// Each real set-up runs twice, without rootbound and with it. The team's hooks must do the same in both.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { createGitBox, TRANSCRIPT } from '../support/commits.ts';
import {
  type GitBox,
  husky8,
  lefthookConfig,
  pasteLines,
  preCommitConfig,
  useTools,
} from '../support/hook-tools.ts';

interface SetUp {
  tools?: string[];
  /** Tracked files. They are executable. */
  files?: Record<string, string>;
  /** Makes `app` out of `origin`. */
  clone?: string;
  script?: string;
  prepare?(box: GitBox, app: string): Promise<void>;
  /** What the team's hook does without rootbound in a hand-made worktree, unless that is the usual. */
  handMade?: string;
  /** And with rootbound, where that is better. */
  handMadeWith?: string;
}

/** The team's check. It logs each run, and refuses a commit of a file named `bad`. */
const TEAM = '#!/bin/sh\necho ran >>"$HOME/team.log"\n[ ! -e bad ]\n';
const USUAL = 'good committed, bad refused, 2 runs';
const IN_GIT_HOOKS = 'cp team .git/hooks/pre-commit';

const SET_UPS: Record<string, SetUp> = {
  'plain hooks': { script: IN_GIT_HOOKS },
  'a symlinked hook': { script: 'ln -s ../../team .git/hooks/pre-commit' },
  'husky 8': {
    script: `${husky8} install; ${husky8} add .husky/pre-commit ./team; git add -A; git commit -qm husky; git push -q`,
    handMade: 'good refused, bad refused, 0 runs',
    handMadeWith: USUAL,
  },
  'husky 9': {
    files: { '.husky/pre-commit': './team\n' },
    prepare: (box, app) => box.husky(app),
    handMade: 'good committed, bad committed, 0 runs',
  },
  lefthook: {
    tools: ['lefthook'],
    files: { 'lefthook.yml': lefthookConfig('./team') },
    script: 'lefthook install',
  },
  'pre-commit': {
    tools: ['pre-commit'],
    files: { '.pre-commit-config.yaml': preCommitConfig('./team') },
    script: 'pre-commit install',
  },
  'Git LFS': {
    tools: ['git-lfs'],
    files: { '.gitattributes': 'good filter=lfs\n' },
    script: `git lfs install; ${IN_GIT_HOOKS}`,
  },
  'a tracked hooks folder': {
    files: { '.githooks/pre-commit': TEAM },
    script: 'git config core.hooksPath .githooks',
  },
  'an ignored hooks folder': {
    script: 'mkdir ignored; cp team ignored/pre-commit; git config core.hooksPath ignored',
    handMade: 'good committed, bad committed, 0 runs',
  },
  'a global hooks folder': {
    script: 'mkdir ~/hooks; cp team ~/hooks/pre-commit; git config --global core.hooksPath ~/hooks',
  },
  reftable: { tools: ['git'], clone: 'git clone -q --ref-format=reftable origin app', script: IN_GIT_HOOKS },
  'a partial clone': {
    clone: 'git clone -q --filter=blob:none --sparse "file://$PWD/origin" app',
    script: IN_GIT_HOOKS,
  },
};

/** Tries three commits in one checkout, and writes what became of them to a file. */
const trial = (place: string) => `
  try() { git add $1; git commit -qm $1 && echo committed >~/$1 || { echo refused >~/$1; git rm -qf $1; }; }
  : >~/team.log
  echo ${place} >good; try good; git rev-parse HEAD >~/${place}.commit
  echo ${place} >bad; try bad; git rm -qf --ignore-unmatch bad
  echo "good $(cat ~/good), bad $(cat ~/bad), $(grep -c . ~/team.log) runs" >~/${place}.team
  cp ~/transcript leak; try leak; cp ~/leak ~/${place}.leak`;

const PLACES = ['main', 'hand-made', 'client'];

async function runSetUp(t, setUp: SetUp, withRootbound: boolean) {
  const box = createGitBox(t);
  useTools(box, ...(setUp.tools ?? []));
  const files = { '.gitignore': 'node_modules\nignored\n.claude\n', team: TEAM, ...setUp.files };
  for (const [name, text] of Object.entries(files)) box.write(join('origin', name), text, 0o755);
  const origin = box.repo('origin', { 'far/file': 'outside the cone' });
  await box.sh(origin, 'git config uploadpack.allowFilter true; git config receive.denyCurrentBranch ignore');
  await box.sh(box.dir, setUp.clone ?? 'git clone -q origin app');
  const app = box.path('app');
  await box.sh(app, setUp.script ?? '');
  await setUp.prepare?.(box, app);
  if (withRootbound) {
    await pasteLines(box, app, await box.ok(['init'], { cwd: app }));
    box.git(app, 'push', '--no-verify');
  }
  box.write('home/transcript', TRANSCRIPT);
  for (const place of PLACES) box.write(`home/${place}.sh`, trial(place));
  await box.trySh(app, 'git worktree add -q ../hand-made');
  if (withRootbound && setUp.tools?.includes('lefthook')) {
    // No hook of rootbound's fires in this worktree, so status has to name it.
    await box.sh(app, (await box.status(app)).find(({ level }) => level === 'problem').next);
  }
  // The client changes the setting when it adds its worktree, so that comes last.
  const steps = [
    bash(`sh ~/main.sh; (cd ../hand-made && sh ~/hand-made.sh)`),
    { name: 'EnterWorktree', input: { name: 'w1' } },
    bash('sh ~/client.sh'),
  ];
  const { sessionId } = await runClaude(box, { cwd: app, steps });
  const each = (kind: string) => PLACES.map((place) => box.read(`home/${place}.${kind}`).trim());
  if (withRootbound) {
    assert.deepEqual(each('leak'), ['refused', 'refused', 'refused']);
    assert.deepEqual(
      each('commit').map((commit) => box.linked(app, commit)),
      [[sessionId], [sessionId], [sessionId]],
    );
    assert.deepEqual(
      (await box.status(app)).map(({ level, next }) => next ?? level),
      ['ok'],
    );
    assert.equal(
      box.git(box.path('hand-made'), 'status', '--porcelain', '-unormal'),
      box.git(box.path('hand-made'), 'status', '--porcelain', '-uno'),
    );
    assert.equal(fs.existsSync(join(app, '.git/rootbound/git-hook')), false);
  }
  return each('team');
}

for (const [name, setUp] of Object.entries(SET_UPS)) {
  test(`${name}: the team's hooks do with rootbound what they do without, in every checkout`, async (t) => {
    const handMade = setUp.handMade ?? USUAL;
    assert.deepEqual(await runSetUp(t, setUp, false), [USUAL, handMade, USUAL]);
    assert.deepEqual(await runSetUp(t, setUp, true), [USUAL, setUp.handMadeWith ?? handMade, USUAL]);
  });
}
