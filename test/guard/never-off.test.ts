import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { patchOf } from '../../lib/agents/shared/hooks/hook-payload.ts';
import { MAX_COMMAND_LENGTH } from '../../lib/guard/call.ts';
import { actAs } from '../support/callers.ts';
import { setUp } from './set-up.ts';

const guardFindings = async (box, cwd: string) =>
  JSON.parse((await box.rootbound(['status', '--json'], { cwd })).stdout).findings.filter(({ topic }) =>
    /^(guard|config)$/.test(topic),
  );

test("the user is asked before a call changes rootbound's settings, and for no look-alike", async (t) => {
  const { box, main, inner, session } = setUp(t, { '.rootbound.json': '{}' });
  const state = `${box.config}/rootbound`;
  fs.symlinkSync(box.write('dotfiles/settings', '{}'), `${box.folder(state)}/config.json`);
  fs.symlinkSync('.rootbound.json', `${main}/alias`);
  await session.start(main);
  for (const command of [
    'echo {} > .rootbound.json',
    'echo {} > alias',
    'cd src && sed -i s/deny/off/ ../.rootbound.json',
    'rm .rootbound.json',
    'mv .rootbound.json away',
    'git rm .rootbound.json',
    'git checkout HEAD -- .rootbound.json',
    `node -e "fs.writeFileSync('.rootbound.json', '')"`,
    'echo {} > ~/.claude/rootbound/config.json',
    'rm ~/.claude/rootbound/config.json',
    'echo {} > ../dotfiles/settings',
    'rm -r ~/.claude/rootbound',
    'echo > ~/.claude/rootbound/bindings/s1',
  ])
    assert.equal((await session.judge(main, command))?.decision, 'ask', command);
  for (const path of [`${main}/.rootbound.json`, `${state}/config.json`, `${inner}/.rootbound.json`])
    assert.equal((await session.write(main, path))?.decision, 'ask', path);
  for (const command of [
    'cat .rootbound.json',
    'cp .rootbound.json ../copy',
    'git add .rootbound.json && git commit -m "Add .rootbound.json"',
    'echo {} > src/.rootbound.json',
    'echo {} > config.json',
    'git worktree remove trees/inner',
  ])
    assert.equal(await actAs(box, 's2').judge(main, command), undefined, command);
});

test("main's settings are asked about from a worktree, even where git ignores them", async (t) => {
  const { box, main, inner, session } = setUp(t, { '.gitignore': 'trees/\n.rootbound.json\n' });
  await session.start(inner);
  assert.equal((await session.write(inner, `${main}/.rootbound.json`)).decision, 'ask');
  const edit = { kind: 'edit', paths: [`${main}/.rootbound.json`], canAsk: false };
  assert.match((await actAs(box, 's2').tool(inner, edit)).objection.reason, /cannot ask/);
});

test('`status` names a guard that is off, in any checkout, and a file that cannot be read', async (t) => {
  const { box, main, inner, outer } = setUp(t);
  assert.deepEqual(await guardFindings(box, main), []);
  box.write(`${main}/.rootbound.json`, '{"editGuard": {"shell": false}, "typo": 1}');
  box.write(`${outer}/.rootbound.json`, '{"editGuard": {"mode": "off"}}');
  const told = (await guardFindings(box, inner))
    .map(({ level, message }) => `${level} ${message}`)
    .join('\n');
  assert.match(told, /^problem .*"typo" is not a known key/m);
  assert.match(told, /^note The guard is off for commands.*app\/\.rootbound\.json/m);
  assert.match(told, /^note The guard is off for edits and commands.*app-2\/\.rootbound\.json/m);
});

test('main is still guarded with core.bare in the shared config', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  box.git(inner, 'config', 'core.bare', 'true');
  assert.equal((await session.write(inner, `${main}/src/a.txt`))?.decision, 'deny');
  assert.equal((await session.run(main, 'rm src/a.txt'))?.decision, 'deny');
  assert.equal(await session.write(inner, `${main}/.env`), undefined);
});

test('`status` reports core.bare, and its command mends it', async (t) => {
  const { box, main, inner } = setUp(t);
  box.git(inner, 'config', 'core.bare', 'yes');
  const [{ level, next }] = await guardFindings(box, inner);
  assert.equal(level, 'problem');
  await box.run('sh', ['-c', next]);
  assert.equal(box.git(main, 'rev-parse', '--is-bare-repository'), 'false');
});

test('a binding holds with core.worktree in the shared config, which `status` mends', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  box.git(inner, 'config', 'core.worktree', inner);
  assert.equal(await session.heldTo(main), inner);
  const [{ next }] = await guardFindings(box, inner);
  await box.run('sh', ['-c', next]);
  assert.equal(box.git(main, 'rev-parse', '--show-toplevel'), main);
});

test('a clone that was made bare on purpose is no problem', async (t) => {
  const { box, main, inner } = setUp(t);
  box.git(main, 'config', 'core.bare', 'true');
  box.git(inner, 'worktree', 'add', `${main}/trunk`, 'main');
  assert.deepEqual(await guardFindings(box, inner), []);
});

test('setting core.bare or core.worktree from a worktree is refused', async (t) => {
  const { box, main, inner, session } = setUp(t);
  await session.start(inner);
  for (const command of [
    'git config core.bare true',
    'git config --local --bool Core.Bare yes',
    'git config set core.bare 1',
    `git init --bare ${main}/.git`,
    `git -C ${main} config core.worktree "$PWD"`,
    `git config --file ${main}/.git/config core.bare true`,
  ])
    assert.match((await session.judge(inner, command))?.reason ?? '', /all checkouts share/, command);
  for (const command of [
    'git config core.bare false',
    'git config core.bare',
    'git config --unset core.worktree',
    'git config user.name Someone',
    'git init --bare remote.git && git -C remote.git config core.bare true',
    'git -c core.bare=true log',
    `git -C ${box.repo('other')} config core.bare true`,
    'git init -q scratch && git -C scratch config core.bare true',
    'cd "$(mktemp -d)" && git init && git config core.bare true',
  ])
    assert.equal(await session.judge(inner, command), undefined, command);
});

test("an edit of main's HEAD, index or branch is refused, as the command is", async (t) => {
  const { main, inner, session } = setUp(t);
  for (const name of ['HEAD', 'index', 'refs/heads/main', 'worktrees/app-2/HEAD'])
    assert.equal((await session.write(inner, `${main}/.git/${name}`))?.decision, 'deny', name);
});

test('a patch may write an ignored file of main, and not delete or move it', async (t) => {
  const { box, main, inner, session } = setUp(t);
  const file = box.write(`${main}/.env`, 'KEY=1');
  const decide = async (patch: string) =>
    (await session.tool(inner, patchOf(patch, 'id'))).objection?.decision;
  assert.equal(await decide(`*** Update File: ${file}`), undefined);
  assert.equal(await decide(`*** Delete File: ${file}`), 'deny');
  assert.equal(await decide(`*** Update File: ${file}\n*** Move to: ${inner}/.env`), 'deny');
});

test('a tracked file is refused after any number of ignored ones', async (t) => {
  const { main, inner, session } = setUp(t);
  const ignored = Array.from({ length: 200 }, (_, index) => `${main}/${index}.db`).join(' ');
  assert.equal(await session.judge(inner, `touch ${ignored}`), undefined);
  assert.ok(await session.judge(inner, `touch ${ignored} ${main}/src/a.txt`));
});

test('a command past the limit is refused in a worktree, and reported in main', async (t) => {
  const { box, main, inner, session } = setUp(t);
  const command = `rm ${main}/src/a.txt #`.padEnd(MAX_COMMAND_LENGTH + 1, 'x');
  assert.match((await session.judge(inner, command.slice(0, -1))).reason, /deletes it/);
  assert.match((await session.judge(inner, command)).reason, /longer than the limit of 1 MiB/);
  const { reply } = await box.hook('pre-shell', {
    session_id: 's2',
    cwd: main,
    tool_name: 'Bash',
    tool_input: { command },
  });
  assert.deepEqual(Object.keys(reply), ['systemMessage']);
  assert.match(reply.systemMessage, /longer than the limit/);
});

test('a damaged binding leaves a session guarded where it stands', async (t) => {
  const { box, main, inner, session } = setUp(t);
  box.write(`${box.config}/rootbound/bindings/s1`, '{"version":1,"pro');
  const { objection, notice } = await session.tool(inner, { kind: 'edit', paths: [`${main}/x`] });
  assert.equal(objection?.decision, 'deny');
  assert.match(notice, /bindings\/s1/);
});

test('a write to main is refused even if git cannot be run', async (t) => {
  const { box, main, inner } = setUp(t);
  const call = { session_id: 's1', cwd: inner, tool_name: 'Write', tool_input: { file_path: `${main}/x` } };
  const { reply } = await box.hook('pre-tool-use', call, { env: { PATH: box.folder('empty') } });
  assert.equal(reply.hookSpecificOutput?.permissionDecision, 'deny', JSON.stringify(reply));
});

test('an MCP call whose record cannot be written is refused from a worktree, and a warning in main', async (t) => {
  const { box, main, inner } = setUp(t);
  box.write(`${box.config}/rootbound/session_cwd`, 'in the way');
  const call = {
    session_id: 's1',
    agent_id: 'a',
    tool_name: 'mcp__files__save',
    tool_use_id: 'toolu_1',
    tool_input: {},
  };
  const fromWorktree = (await box.hook('pre-tool-use', { ...call, cwd: inner })).reply;
  assert.match(fromWorktree.hookSpecificOutput.permissionDecisionReason, /could not record/);
  assert.deepEqual(Object.keys((await box.hook('pre-tool-use', { ...call, cwd: main })).reply), [
    'systemMessage',
  ]);
});

test('a write to main is refused even if no advice can be worked out', async (t) => {
  const { main, inner, session } = setUp(t);
  fs.symlinkSync('loop', `${inner}/loop`);
  assert.equal((await session.write(inner, `${main}/loop`))?.decision, 'deny');
});

test('a path that cannot be resolved does not hide the others of a patch', async (t) => {
  const { main, inner, session } = setUp(t);
  fs.symlinkSync('loop', `${inner}/loop`);
  const patch = patchOf(`*** Add File: ${main}/x\n*** Add File: ${inner}/loop`, 'id');
  assert.equal((await session.tool(inner, patch)).objection?.decision, 'deny');
});

test("writing core.bare into git's config file is refused, and taking it out is not", async (t) => {
  const { box, main, inner, session } = setUp(t);
  const file = `${main}/.git/config`;
  const edit = async (old_string: string, new_string: string) =>
    (await session.tool(inner, { kind: 'edit', paths: [file], input: { old_string, new_string } })).objection;
  await session.start(inner);
  for (const objection of [
    await edit('bare = false', 'bare = true'),
    await edit('[core]', `[core]\n\tworktree = ${inner}`),
    await session.judge(inner, `sed -i 's/bare = false/bare = true/' ${file}`),
  ])
    assert.match(objection?.reason ?? '', /all checkouts share/);
  assert.equal(await edit('[core]', '[core]\n\tautocrlf = true'), undefined);
  box.git(main, 'config', 'core.bare', 'true');
  assert.equal(await edit('bare = true', 'bare = false'), undefined);
});

test('a glob with a "!" takes paths out of those allowed, and allows no others', async (t) => {
  const settings = JSON.stringify({ editGuard: { allow: ['docs/', '!docs/api/'] } });
  const { main, inner, session } = setUp(t, { '.rootbound.json': settings });
  const decisions = [];
  for (const name of ['docs/a', 'docs/api/a', 'src/a.txt'])
    decisions.push((await session.write(inner, `${main}/${name}`))?.decision);
  assert.deepEqual(decisions, [undefined, 'deny', 'deny']);
});

test('`status` names a glob that allows the whole main checkout', async (t) => {
  const { box, main } = setUp(t);
  for (const glob of ['**/*', `${main}/`]) {
    box.write(`${main}/.rootbound.json`, JSON.stringify({ editGuard: { allow: [glob] } }));
    assert.match((await guardFindings(box, main))[0]?.message ?? '', /guard is off/, glob);
  }
});

test("git that is run in a bare repository's folder is judged by the worktree that it changes", async (t) => {
  const { box, main, session } = setUp(t);
  const site = box.folder('site');
  box.git(site, 'clone', '--bare', main, '.bare');
  box.write(`${site}/.git`, 'gitdir: .bare\n');
  const [own, fix] = ['site/own', 'site/fix'].map((name) => box.worktree(site, name));
  box.write(`${fix}/unsaved`, '');
  await session.start(own);
  for (const command of [
    'cd .. && git worktree remove -f fix',
    'git --git-dir=../.bare update-ref refs/heads/fix own',
  ])
    assert.equal((await session.judge(own, command))?.decision, 'deny', command);
});
