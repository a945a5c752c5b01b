// One story for every client that `init --agent` adds. They are slow to start, so one run holds all of it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { TestContext } from 'node:test';
import { createGitBox } from './commits.ts';
import type { OneCommand } from './event-api.ts';
import { fingerprint, type Sandbox } from './sandbox.ts';

type Call = OneCommand['calls'][number];

interface GuardedClient {
  agent: string;
  /** The user's own files by their path in the home. Their hook turns down a command once, if it has `VETO` in it. */
  files(vetoed: string): Record<string, string>;
  afterInit?(box: Sandbox, cwd: string): Promise<void>;
  shell(command: string, folder?: string): Call;
  /** Calls that each write the file. */
  edits(file: string): Call[];
  takesFolder: boolean;
  linksCommits: boolean;
  /** `results` is what the model was told of each call. */
  run(box: Sandbox, turn: { cwd: string; main: string; calls: Call[] }): Promise<{ results: string[] }>;
}

const counted = (name: string, end = 'true') => `git push -q origin HEAD; echo >>${name}; ${end}`;

export async function guardStory(t: TestContext, client: GuardedClient) {
  const box = createGitBox(t);
  const main = box.repo("it's main");
  const tree = box.worktree(main, 'tree');
  box.git(box.dir, 'init', '--quiet', '--bare', 'remote');
  box.git(main, 'remote', 'add', 'origin', box.path('remote'));
  const files = Object.entries(client.files(box.path('vetoed')));
  for (const [name, text] of files) box.write(join(box.home, name), text);
  const { steps } = await box.json(['init', '--agent', client.agent], { cwd: main });
  const installed = steps.find(({ what }) => what.startsWith('hooks for')).path;
  await client.afterInit?.(box, tree);
  await box.ok(['status', '--check'], { cwd: tree });

  const { shell, edits } = client;
  const launcher = join(box.config, 'rootbound/bin/hook');
  const story: Record<string, Call[]> = {
    commands: [shell(`echo x > "${main}/f"`), ...(client.takesFolder ? [shell('touch f', main)] : [])],
    edits: [...edits(`${main}/g`), ...edits("../it's main/g")],
    own: [...edits(`${tree}/own`).slice(0, 1), shell('git add own && git commit -qm own')],
    failed: [shell(counted('failed', 'exit 3')), shell(counted('failed', 'exit 3'))],
    killed: [shell(counted('killed', 'exit 137')), shell(counted('killed', 'exit 137'))],
    vetoed: [shell(counted('VETO')), shell(counted('VETO'))],
    ask: [shell(`echo '{"editGuard":{"mode":"off"}}' > .rootbound.json`)],
    broken: [shell(`mv ${launcher} ${launcher}.away`), shell('touch unguarded')],
  };
  const calls = Object.values(story).flat();
  const run = await client.run(box, { cwd: tree, main, calls });
  assert.equal(run.results.length, calls.length, JSON.stringify(run));
  fs.renameSync(`${launcher}.away`, launcher);
  const told = (part: string) => story[part].map((call) => run.results[calls.indexOf(call)]);
  const runs = (name: string) => (fs.existsSync(join(tree, name)) ? box.read(join(tree, name)).length : 0);

  await t.test('commands and edits that write main are refused, and the model is told why', () => {
    for (const result of [...told('commands'), ...told('edits')]) assert.match(result, /another checkout/);
    assert.equal(box.git(main, 'status', '--porcelain'), '');
  });
  await t.test('what would be put to the user is refused', () => assert.match(told('ask')[0], /cannot ask/));
  await t.test('work in the worktree passes', () =>
    assert.equal(box.git(tree, 'log', '-1', '--format=%s'), 'own'),
  );
  if (client.linksCommits) {
    await t.test('its commit is linked to the session', async () => {
      const [session] = await box.json(['sessions', '--agent', client.agent], { cwd: tree });
      assert.deepEqual(box.linked(tree), [session.id]);
    });
  }
  await t.test('a push that ended may run again, and one that was killed may not', async () => {
    assert.deepEqual([runs('failed'), runs('killed')], [2, 1], told('failed').join('\n'));
    assert.match(told('killed')[1], /its outcome is UNKNOWN\. Running it again/);
  });
  await t.test("a push that the user's own hook turned down gives up its slot", async () => {
    assert.match(told('vetoed')[0], /Not yet/);
    assert.equal(runs('VETO'), 1, told('vetoed')[1]);
    assert.equal((await box.json(['slots', '--unknown'], { cwd: tree })).length, 1);
  });
  await t.test('a missing launcher stops no call', () => {
    assert.ok(fs.existsSync(join(tree, 'unguarded')), told('broken')[1]);
  });
  await t.test("uninstall leaves the user's files as they were", async () => {
    const others = () =>
      Object.keys(fingerprint(dirname(installed))).filter((name) => name !== 'rootbound.js');
    const before = others();
    await box.ok(['uninstall'], { cwd: main });
    for (const [name, text] of files) {
      // A client adds to its own config, as Codex does when it is told to trust a hook.
      const now = box.read(join(box.home, name));
      assert.equal(name.endsWith('.toml') ? now.slice(0, text.length) : now, text);
    }
    assert.deepEqual(Object.keys(fingerprint(dirname(installed))), before);
  });
}

/** A command hook for Codex and Gemini CLI, which both take status 2 for a refusal. */
export const vetoingCommand = (vetoed: string) =>
  `grep -q VETO && mkdir ${vetoed} 2>/dev/null || exit 0; echo 'Not yet' >&2; exit 2`;

/** The same test in JavaScript, for a file that imports `fs`. */
export const isVetoed = (vetoed: string, command: string) =>
  `${command}?.includes('VETO') && fs.mkdirSync(${JSON.stringify(vetoed)}, { recursive: true })`;
