// Writes test/fixtures/release-0.1.0-git-hooks.tar.gz: each layout of the git hooks, as that release installs it.
// Run it with `TEST_RELEASE_CLI=.../bin/rootbound npx tsx scripts/run-isolated.ts test/released/record-git-hooks.ts`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { huskyProgram } from '../support/commits.ts';
import { repository } from '../support/sandbox.ts';
import { sandboxOfFixedLength } from './unpack.ts';

const box = sandboxOfFixedLength();

async function sh(cwd: string, script: string) {
  const { status, stdout, stderr } = await box.run('sh', ['-ec', script], { cwd });
  assert.equal(status, 0, stderr);
  return stdout;
}

const hook = (file: string, line: string) =>
  `printf '#!/bin/sh\\n%s\\n' '${line}' >${file}; chmod +x ${file}`;
const init = `node '${process.env.TEST_RELEASE_CLI}' init`;
const SAYS_WHERE = 'echo "${0##*/} $(cat "${0%/*}/beside") $(cd "${0%/*}/../.." && pwd)"';

const scripts = {
  moved: `echo neighbour >.git/hooks/beside; ${hook('.git/hooks/pre-commit', SAYS_WHERE)}
    ${hook('.git/hooks/post-checkout', 'echo checked out')}; ${init}; git commit -q --allow-empty -m ran`,
  linked: `${hook('script', SAYS_WHERE)}; echo neighbour >.git/hooks/beside
    ln -s ../../script .git/hooks/pre-commit; ${init}`,
  extended: `${hook('.git/hooks/pre-commit', 'echo first')}; ${init}; echo 'echo added' >>.git/hooks/pre-commit`,
  redirected: `mkdir .githooks; ${hook('.githooks/pre-commit', 'echo team')}; git add -A; git commit -qm hooks
    git config core.hooksPath .githooks; ${init}; echo 'echo added' >>.git/rootbound/hooks/commit-msg`,
  husky: `node '${huskyProgram}'; echo 'echo team' >.husky/pre-commit; ${init} --shared; git add -A; git commit -qm shared
    git worktree add -q .claude/worktrees/w1`,
  pasted: `mkdir ~/hooks; git config --global core.hooksPath ~/hooks
    ${init} | sed -n '/^  # /{s/  # //;N;s/\\n//;p;}' | while read -r name line; do
      printf '#!/bin/sh\\n%s\\n' "$line" >~/hooks/$name; chmod +x ~/hooks/$name
    done; git config --global --unset core.hooksPath`,
};
for (const [name, script] of Object.entries(scripts))
  await sh(box.repo(name, { '.gitignore': '.claude\n' }), script);

box.write('recorded.json', JSON.stringify({ dir: box.dir, sessions: [] }));
for (const path of ['home/.claude/rootbound/runtime', 'home/.local'])
  fs.rmSync(box.path(path), { recursive: true, force: true });
const archive = join(repository, 'test/fixtures/release-0.1.0-git-hooks.tar.gz');
await sh(box.dir, `tar --exclude='*.sample' --numeric-owner -czf '${archive}' .`);
box.remove();
