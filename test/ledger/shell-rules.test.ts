import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { selectCommand } from '../../lib/ledger/shell-rules.ts';
import { traceCommand } from '../../lib/shell/trace.ts';
import { shellCommand } from '../../lib/system/text.ts';

test('a selected command is found wherever a shell would run it', () => {
  for (const script of [
    'git push',
    'git -C "my app" -c a=b push origin 2>&1 | tail',
    'A=1 sudo -u me /usr/bin/git "push"',
    'cd x && npm --workspace a publish',
    'echo "done: $(gh pr merge 1)"',
    'echo `git push`',
    'for r in a b; do git push $r; done',
    "cat <<'EOF' >notes\nit's here\nEOF\ngit \\\n push",
    "bash -lc 'git push' # it's fine",
    'cargo +nightly publish',
    'git push & wait',
    'echo $((1<<2))\ngit push',
    'echo ${x:-a #b}; git push',
    "bash <<'EOF'\ncd app\ngit push\nEOF",
    'echo "git push" | sh',
    'cat <<EOF\n$(git push)\nEOF',
    'ship() { git push "$@"; }; ship origin',
    'G=git; $G push',
    'for d in */; do [ "$d" = app/ ] && git push; done',
    'git remote | xargs -n 1 git push',
    'git remote | while read -r name; do git push "$name"; done',
    'find . -name .git -execdir git push \\;',
    'for d in packages/*/; do (cd "$d" && npm publish); done',
    'timeout -k 5 60 env -u A git --no-pager push',
    'case "$1" in ship) git push;; esac',
    "trap 'git push' EXIT",
    'for a in {1..50}; do for b in {1..50}; do for c in {1..50}; do :; done; done; done; git push',
  ]) {
    assert.equal(selectCommand(script)?.detached, false, script);
  }
  for (const script of ['nohup git push &', '(git push; echo) >log &', 'git push && ls & ls']) {
    assert.equal(selectCommand(script)?.detached, true, script);
  }
});

test('a command that only mentions one is not selected', () => {
  for (const script of [
    'git status',
    'git stash push',
    'git --no-pager stash push',
    'git -C push status',
    'npm --silent run publish',
    'sudo echo git push',
    'command -v git push',
    'git commit -m push',
    'echo git push # git push',
    `git commit -m "$(cat <<'EOF'\nDon't\ngit push\nEOF\n)"`,
    'npm publish --dry-run',
    'gh pr view merge',
  ]) {
    assert.equal(selectCommand(script), undefined, script);
  }
});

test('the config replaces the rules', () => {
  const config = { once: { tools: [], commands: ['curl -X POST', 'Bash(make deploy:*)', 'make ship'] } };
  assert.equal(selectCommand('curl -s url -X POST', config)?.rule, 'curl -X POST');
  assert.equal(selectCommand('make deploy', config)?.rule, 'make deploy');
  assert.equal(selectCommand('curl url; git push', config), undefined);
});

test('quoted words come back as they were, and no text is an error', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1 \n\\\'"`$()<>&|;#-'.split('')), maxLength: 30 });
  const property = fc.property(fc.array(text, { minLength: 1 }), (words) => {
    assert.deepEqual(traceCommand(shellCommand(['tool', ...words])).runs[0].words, ['tool', ...words]);
    assert.equal(selectCommand(`git push\n${words.join('')}`)?.rule, 'git push');
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
