// Random work by a person and an agent, with every call of the agent going through the installed hooks and their gate.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/property.ts';
import { createSandbox, type Sandbox } from '../support/sandbox.ts';
import { backgroundSaves, COMMITTED, filesOf, restoreIn, savesIn, SESSION } from './support.ts';

const FILES = ['a.txt', 'src/b.txt', 'new file', 'notes/plan.md', 'notes/deep/x', '.env'];

const DESTRUCTIVE = [
  'git reset --hard',
  'git checkout -- .',
  'git checkout HEAD -- src',
  'git clean -fdx',
  'git stash -u',
  'git stash && git stash drop',
  'rm -rf notes',
  'rm -f a.txt "new file"',
  'git show HEAD:a.txt > a.txt',
  'cp src/b.txt .env',
  'mv "new file" a.txt',
];

const OTHER = ['git add -A', 'git commit -qam Work', 'git stash pop', 'echo more >> a.txt', 'ls'];

const edit = { file: fc.constantFrom(...FILES), bytes: fc.uint8Array({ maxLength: 40 }) };

const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      by: fc.constant('person'),
      ...edit,
      form: fc.constantFrom(0o644, 0o600, 0o755, 'link'),
    }),
  },
  { weight: 2, arbitrary: fc.record({ by: fc.constantFrom('Write', 'Edit'), ...edit }) },
  { weight: 4, arbitrary: fc.record({ by: fc.constant('Bash'), command: fc.constantFrom(...DESTRUCTIVE) }) },
  { weight: 2, arbitrary: fc.record({ by: fc.constant('Bash'), command: fc.constantFrom(...OTHER) }) },
  { weight: 1, arbitrary: fc.record({ by: fc.constant('script'), file: edit.file }) },
  { weight: 1, arbitrary: fc.record({ by: fc.constantFrom('UserPromptSubmit', 'Stop', 'restore') }) },
);

function hooksOf(box: Sandbox, cwd: string) {
  const { hooks } = JSON.parse(box.read(`${box.config}/settings.json`));
  return (event: string, call: { tool_name?: string } & Record<string, unknown> = {}) => {
    const input = JSON.stringify({ session_id: SESSION, cwd, hook_event_name: event, ...call });
    for (const {
      matcher = '',
      hooks: [{ command }],
    } of hooks[event]) {
      if (!new RegExp(matcher).test(call.tool_name ?? '')) continue;
      const { stdout } = spawnSync('sh', ['-c', command], {
        cwd,
        input,
        env: { ...box.env, CLAUDE_PID: '1' },
        encoding: 'utf8',
      });
      assert.doesNotMatch(stdout, /permissionDecision|No save point/);
    }
  };
}

async function play(box: Sandbox, app: string, steps) {
  const fire = hooksOf(box, app);
  const bash = (command: string) =>
    spawnSync('bash', ['-c', command], { cwd: app, env: box.env, encoding: 'utf8' }).stdout;
  /** Each as "PATH MODE DIGEST". */
  const states = (only?: string[]) =>
    Object.entries(filesOf(app)).flatMap(([path, state]) =>
      only?.includes(path) === false ? [] : `${path} ${state}`,
    );
  const uncommitted = () =>
    states(
      bash('git status --porcelain -z -uall --ignored --no-renames')
        .split('\0')
        .map((line) => line.slice(3)),
    );
  const owed = new Set<string>();
  const owe = (some: string[]) => some.forEach((state) => owed.add(state));
  let [calls, ownEdit] = [0, ''];
  const call = (tool_name: string, tool_input: object, run: () => unknown) => {
    const payload = { tool_name, tool_input, tool_use_id: `call${calls++}` };
    fire('PreToolUse', payload);
    run();
    fire('PostToolUse', { ...payload, tool_response: {} });
  };
  const write = (file: string, bytes: Uint8Array, form: number | string = 0o644) => {
    const path = join(app, file);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.rmSync(path, { force: true });
    if (typeof form === 'number') fs.writeFileSync(path, bytes, { mode: form });
    else fs.symlinkSync(`/nowhere/${Buffer.from(bytes).toString('hex')}`, path);
  };
  const isLink = (file: string) => fs.lstatSync(join(app, file), { throwIfNoEntry: false })?.isSymbolicLink();

  for (const { by, file, bytes, form, command } of steps) {
    const before = uncommitted();
    const lost = () => before.filter((state) => !new Set(states()).has(state));
    if (by === 'person') write(file, bytes, form);
    if ((by === 'Write' || by === 'Edit') && !isLink(file)) {
      const hadContent = fs.existsSync(join(app, file)) && fs.statSync(join(app, file)).size > 0;
      call(by, { file_path: join(app, file) }, () => write(file, bytes));
      if (by === 'Write' && hadContent) owe(lost());
      ownEdit = states([file])[0];
    }
    if (by === 'Bash') {
      call(by, { command }, () => bash(command));
      if (DESTRUCTIVE.includes(command)) owe(lost());
    }
    if (by === 'script') {
      call('Bash', { command: `node wipe.js '${file}'` }, () => fs.rmSync(join(app, file), { force: true }));
      if (before.includes(ownEdit)) owe([ownEdit]);
    }
    if (by === 'UserPromptSubmit' || by === 'Stop') {
      fire(by);
      await backgroundSaves(box);
      owe(before);
    }
    if (by === 'restore') {
      const [present, refs] = [Object.keys(filesOf(app)), bash('git for-each-ref; git ls-files -s')];
      await restoreIn(box, app);
      assert.deepEqual(lost(), [], 'A plain restore has changed uncommitted work.');
      assert.deepEqual(
        present.filter((path) => !(path in filesOf(app))),
        [],
      );
      assert.equal(bash('git for-each-ref; git ls-files -s'), refs);
    }
  }
  // Even a restore that overwrites all that it can must lose nothing.
  const before = states();
  if ((await savesIn(box, app)).length > 0) await restoreIn(box, app, ['.']);
  owe(before.filter((state) => !states().includes(state)));
  return owed;
}

test('every content that a save point should hold comes back byte for byte, and a restore loses nothing', async (t) => {
  const box = createSandbox(t);
  await box.ok(['init']);
  let [runs, checked] = [0, 0];
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
    const app = box.repo(`app${runs++}`, { ...COMMITTED, 'wipe.js': '' });
    const owed = await play(box, app, steps);
    checked += owed.size;
    for (const { id } of await savesIn(box, app)) {
      const to = box.folder(`out${runs}/${id}`);
      await restoreIn(box, app, [], { from: id, to });
      for (const [path, state] of Object.entries(filesOf(to))) owed.delete(`${path} ${state}`);
    }
    assert.deepEqual([...owed], []);
  });
  await fc.assert(property, { ...seeded(4), endOnFailure: true });
  assert.ok(checked >= 20, `Only ${checked} contents were at stake.`);
});
