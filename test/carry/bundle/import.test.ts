import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NOTES_REF } from '../../../lib/commits/notes.ts';
import { killedAt } from '../../support/kill.ts';
import { twoMachines } from '../../support/machines.ts';
import { cli, fingerprint } from '../../support/sandbox.ts';
import {
  claudeMessage,
  claudeSession,
  codexSession,
  jsonLines,
  piSession,
  slugPath,
  userFiles,
  writeClaudeState,
  writeHistory,
} from '../../support/stores.ts';

const talk = ({ id, cwd, transcript }, words: string) =>
  fs.appendFileSync(transcript, jsonLines([claudeMessage(id, cwd, words)]));

/** A session of each agent, one in a worktree outside, memory, history and a commit link. */
function prepare(t) {
  const machines = twoMachines(t);
  const { desktop, laptop } = machines;
  const app = desktop.project;
  const sessions = [
    claudeSession(desktop, app),
    piSession(desktop, join(app, 'src')),
    codexSession(desktop, app),
    claudeSession(desktop, desktop.worktree(app, 'far')),
  ];
  desktop.write(slugPath(desktop, app, sessions[0].id, 'tool-results/big.txt'), 'result');
  desktop.write(slugPath(desktop, app, 'memory/MEMORY.md'), 'Uses tabs.\n');
  writeHistory(desktop, ['/elsewhere', app]);
  writeClaudeState(desktop, { [app]: { mcpServers: { db: { env: { KEY: 'SECRET-KEY' } } } } });
  const link = { version: 1, agent: 'claude', session: sessions[0].id, times: ['2026-01-01T00:00:00.000Z'] };
  desktop.git(app, 'notes', '--ref', NOTES_REF, 'add', '--message', JSON.stringify(link));
  laptop.git(laptop.project, 'fetch', '--quiet');
  return { ...machines, sessions };
}

/** git's own folder keeps the objects and logs of a branch or a note that has been taken back. */
const state = (box) =>
  Object.entries(userFiles(box)).filter(([name]) => !/\.git\/(objects|logs|packed-refs)/.test(name));

test('an import binds everything to the clone, changes nothing the second time, and is undone', async (t) => {
  const { laptop, pack, list, sessions, desktop } = prepare(t);
  const [bundle, clone] = [await pack(desktop), laptop.project];
  const words = ['import', bundle, '-C', clone];
  const [untouched, before] = [fingerprint(laptop.dir), state(laptop)];
  const planned = await laptop.json([...words, '--dry-run']);
  assert.deepEqual([fingerprint(laptop.dir), fs.readdirSync(laptop.config)], [untouched, []]);
  assert.deepEqual(await laptop.json(words), { ...planned, applied: true });

  const worktree = join(clone, '.claude/worktrees/far');
  assert.deepEqual(
    (await list(laptop)).map(({ id, cwd }) => [id, cwd]).reverse(),
    [clone, join(clone, 'src'), clone, worktree].map((cwd, index) => [sessions[index].id, cwd]),
  );
  assert.equal(laptop.git(worktree, 'rev-parse', '--abbrev-ref', '@{upstream}'), 'origin/far');
  assert.equal(laptop.read(slugPath(laptop, clone, 'memory/MEMORY.md')), 'Uses tabs.\n');
  assert.equal(JSON.parse(laptop.read('home/.claude/history.jsonl')).project, clone);
  assert.equal((await laptop.json(['why', 'HEAD', '-C', clone])).sessions[0].id, sessions[0].id);
  assert.equal((await laptop.json(words)).changed, 0);
  await laptop.ok(['undo', '-C', clone]);
  assert.deepEqual(state(laptop), before);
});

test('a bundle is private, holds no settings, never overwrites, and names work that git has not sent', async (t) => {
  const { desktop, sessions } = prepare(t);
  desktop.write('far/draft.txt', 'draft');
  fs.appendFileSync(sessions[0].transcript, '{"type":"user","torn');
  const output = await desktop.ok(['export', desktop.path('out.tgz'), '-C', desktop.project]);
  assert.match(output, /far \(far\) has work that is not committed and not pushed[^]*can hold secrets/);
  assert.equal(fs.statSync(desktop.path('out.tgz')).mode & 0o777, 0o600);
  const { stdout } = await desktop.run('tar', ['-xzOf', 'out.tgz']);
  assert.match(stdout, /Uses tabs/);
  assert.doesNotMatch(stdout, /SECRET-KEY|torn|elsewhere/);
  assert.match(
    (await desktop.rootbound(['export', desktop.path('out.tgz'), '-C', desktop.project])).stderr,
    /never overwritten/,
  );
});

test('--since, --agent and --session narrow an export, and - goes through a pipe', async (t) => {
  const { desktop, laptop, sessions, send } = prepare(t);
  talk(sessions[3], 'Just now');
  assert.deepEqual((await send(desktop, laptop, '--since', '1h')).counts, {
    sessions: 1,
    claude: 1,
    added: 1,
  });
  assert.deepEqual((await send(desktop, laptop, '--agent', 'pi')).counts, { sessions: 1, pi: 1, added: 1 });
  const pipe = 'HOME=$1 "$2" "$3" export - --session "$4" -C "$5" | "$2" "$3" import - --json';
  const words = [desktop.home, process.execPath, cli, sessions[2].id.slice(0, 8), desktop.project];
  const { stdout, stderr } = await laptop.run('sh', ['-c', pipe, 'sh', ...words], { cwd: laptop.project });
  assert.deepEqual(JSON.parse(stdout || '{}').counts, { sessions: 1, codex: 1, added: 1 }, stderr);
});

test('an import that is killed is finished without its bundle, or undone', async (t) => {
  const { desktop, laptop, pack, list } = prepare(t);
  const [words, before] = [['import', await pack(desktop), '-C', laptop.project], state(laptop)];
  await laptop.ok(words);
  const after = state(laptop).map(([name]) => name);
  await laptop.ok(['undo', '-C', laptop.project]);
  let kills = 0;
  for (
    let at = 20;
    (await laptop.rootbound(words, killedAt(at))).signal;
    at += process.env.TEST_LONG ? 1 : 29
  ) {
    const { findings } = await laptop.json(['status', '-C', laptop.project]);
    const next = findings.find(({ message }) => message.includes('is unfinished'))?.next;
    if (!next) continue;
    fs.rmSync(join(laptop.config, 'history.jsonl.lock'), { recursive: true, force: true });
    if (kills++ % 2 === 0) {
      assert.equal((await laptop.run('sh', ['-c', next])).status, 0);
      assert.deepEqual(
        [state(laptop).map(([name]) => name), (await list(laptop)).length],
        [after, 4],
        `at ${at}`,
      );
    }
    await laptop.ok(['undo', '-C', laptop.project]);
    assert.deepEqual(state(laptop), before, `at ${at}`);
  }
  assert.ok(kills > 1);
});

test('what is here stays: a live session, a memory, and a turn that undo would drop', async (t) => {
  const { desktop, laptop, sessions, send, list } = prepare(t);
  const memory = (name: string) => laptop.read(slugPath(laptop, laptop.project, 'memory', name));
  laptop.write(slugPath(laptop, laptop.project, 'memory/MEMORY.md'), 'Uses spaces.\n');
  await send(desktop, laptop);
  assert.equal(memory('MEMORY.md'), 'Uses spaces.\nUses tabs.\n');
  const local = (await list(laptop)).find(({ id }) => id === sessions[0].id);

  talk(sessions[0], 'On the desktop');
  const lock = laptop.write(
    join(laptop.config, `sessions/${process.pid}.json`),
    JSON.stringify({ sessionId: local.id }),
  );
  const { changed, notes } = await send(desktop, laptop);
  assert.deepEqual([changed, /is live as pid/.test(notes.join())], [0, true]);
  fs.rmSync(lock);
  const before = laptop.read(local.transcript);
  await send(desktop, laptop);
  assert.match(laptop.read(local.transcript), /On the desktop/);
  await laptop.ok(['undo', '-C', laptop.project]);
  assert.equal(laptop.read(local.transcript), before);
  talk(local, 'On the laptop');
  assert.match((await laptop.rootbound(['undo', '-C', laptop.project])).stderr, /later work in \S+\.jsonl/);
});

test('a session whose branch is not here comes to the main checkout, and goes home to its worktree', async (t) => {
  const { desktop, laptop, send, list } = twoMachines(t);
  const far = desktop.worktree(desktop.project, 'far');
  claudeSession(desktop, far, { enteredFrom: desktop.project });
  assert.match(
    (await send(desktop, laptop)).notes.join(),
    /come to \S+clone, because this clone has no branch far/,
  );
  talk((await list(laptop))[0], 'On the laptop');
  assert.equal((await send(laptop, desktop)).counts.extended, 1);
  assert.deepEqual(
    (await list(desktop)).map(({ cwd }) => cwd),
    [far],
  );
});

test('old sessions keep their order, and are not due for the next clean-up', async (t) => {
  const { desktop, laptop, send, list } = twoMachines(t);
  laptop.write('home/.claude/settings.json', '{"cleanupPeriodDays": 7}');
  const ids = [400, 90, 1].map((days) => {
    const { id, transcript } = claudeSession(desktop, desktop.project);
    const saved = desktop.write(transcript.replace('.jsonl', '/tool-results/a.txt'), '');
    for (const file of [transcript, saved]) fs.utimesSync(file, 0, Date.now() / 1000 - days * 86_400);
    return id;
  });
  await send(desktop, laptop);
  const sessions = await list(laptop);
  assert.deepEqual(
    sessions.map(({ id }) => id),
    ids.toReversed(),
  );
  const files = sessions.flatMap(({ transcript }) => [
    transcript,
    transcript.replace('.jsonl', '/tool-results/a.txt'),
  ]);
  assert.deepEqual(
    files.filter((file) => Date.now() - fs.statSync(file).mtimeMs > 4 * 86_400_000),
    [],
  );
});

test('another repository is refused unless forced, a plain folder is warned of, and a second clone gets its own', async (t) => {
  const { desktop, laptop, pack } = prepare(t);
  const bundle = await pack(desktop);
  const other = laptop.repo('other', { 'other.txt': '' });
  const { status, stderr } = await laptop.rootbound(['import', bundle, '-C', other]);
  assert.deepEqual([status, /from another repository[^]*Next: .*--force/.test(stderr)], [1, true]);
  assert.equal((await laptop.json(['import', bundle, '-C', other, '--force'])).counts.added, 4);
  const words = ['import', bundle, '-C', laptop.folder('plain')];
  assert.match((await laptop.json(words)).notes.join(), /cannot be told/);
  assert.deepEqual((await laptop.json(words)).changes, []);
  for (const folder of ['other', 'plain'])
    assert.equal((await laptop.json(['sessions', '-C', folder])).length, 4);
});
