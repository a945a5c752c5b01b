import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { runCarry } from '../../lib/carry/engine.ts';
import { journalNames } from '../../lib/carry/journal-files.ts';
import { planOf, readJournals } from '../../lib/carry/journal.ts';
import { project } from '../../lib/carry/steps/project/index.ts';
import { undoCarry } from '../../lib/carry/undo.ts';
import { allSessions } from '../../lib/sessions/find.ts';
import { isRefusal } from '../../lib/system/refusal.ts';
import { seeded } from '../support/property.ts';
import { createSandbox } from '../support/sandbox.ts';
import {
  busyProject,
  claudeProjects,
  claudeSession,
  SESSIONS,
  slugPath,
  userFiles,
  writeClaudeState,
  writeHistory,
} from '../support/stores.ts';

test('undo keeps what others have written to the shared files since', async (t) => {
  const box = createSandbox(t);
  const { app } = busyProject(box);
  const [history, config] = [join(box.config, 'history.jsonl'), join(box.home, '.codex/config.toml')];
  const before = [box.read(history), box.read(config)];
  await box.ok(['mv', 'app', 'shop']);
  const shop = claudeProjects(box)[box.path('shop')];
  writeClaudeState(box, { '/newcomer': {}, [box.path('shop')]: { ...shop, later: true } });
  const added = ['{"display":"later","project":"/newcomer"}\n', '[other]\nkey = 1\n'];
  for (const [index, file] of [history, config].entries()) fs.appendFileSync(file, added[index]);
  await box.ok(['undo', '-C', 'shop']);
  assert.deepEqual(Object.keys(claudeProjects(box)), ['/newcomer', app]);
  assert.deepEqual(
    [claudeProjects(box)[app].later, claudeProjects(box)[app].mcpServers.db.args],
    [true, [`${app}/data`]],
  );
  assert.deepEqual([box.read(history), box.read(config)], [before[0] + added[0], before[1] + added[1]]);
  assert.match((await box.rootbound(['undo', '-C', 'app'])).stderr, /no carry to undo/);
});

const LATER_WORK = {
  'a turn in a moved session': [
    'mv',
    (box, id) => fs.appendFileSync(slugPath(box, box.path('new'), `${id}.jsonl`), '{}\n'),
  ],
  'a new project at the old path': ['mv', (box) => box.folder('app')],
  'a new session in the moved folder': [
    'mv',
    (box) => fs.appendFileSync(claudeSession(box, box.path('new')).transcript, '{}\n'),
  ],
  'an edit in the copy': ['cp', (box) => box.write('new/README.md', 'edit\n')],
  'a commit in the copy': [
    'cp',
    (box) => box.git(box.path('new'), 'commit', '--allow-empty', '--message', 'Later'),
  ],
  'a memory of the copy': ['cp', (box) => box.write(slugPath(box, box.path('new'), 'memory/new.md'), 'x')],
  'a file that only the copy still has': ['cp', (box) => fs.rmSync(box.path('app/README.md'))],
  'a transcript that only the copy still has': [
    'cp',
    (box, id) => fs.rmSync(slugPath(box, box.path('app'), `${id}.jsonl`)),
  ],
} as const;

for (const [what, [verb, work]] of Object.entries(LATER_WORK)) {
  test(`undo refuses to drop ${what}`, async (t) => {
    const box = createSandbox(t);
    const { sessions } = busyProject(box);
    await box.ok([verb, 'app', 'new']);
    work(box, sessions[0].id);
    const before = userFiles(box);
    const result = await box.rootbound(['undo', '-C', 'new']);
    assert.equal(result.status, 1);
    assert.match(result.stderr, /later work in \//);
    assert.deepEqual(userFiles(box), before);
  });
}

test("undo takes this project's last carry, not another's, and prune drops old journals", async (t) => {
  const box = createSandbox(t);
  for (const name of ['a', 'b']) {
    claudeSession(box, box.repo(name));
    await box.ok(['mv', name, `${name}2`]);
  }
  assert.match((await box.rootbound(['undo', '-C', box.folder('other')])).stderr, /Next: .* undo -C \S+b2/);
  await box.ok(['undo', '-C', 'a2']);
  assert.deepEqual(
    ['a', 'b2'].map((name) => fs.existsSync(box.path(name))),
    [true, true],
  );
  await box.ok(['prune']);
  assert.equal(journalNames(box.root).length, 2);
  await box.ok(['prune', '--older-than', '1ms']);
  assert.equal(journalNames(box.root).length, 0);
});

const quiet = { apply: true, progress: () => {}, warn: assert.fail };
const name = fc.constantFrom(
  'app',
  'a.b',
  'a_b',
  'a b',
  'é',
  "it's",
  '$(x)',
  'a"q',
  'new\nline',
  '-rf',
  '🚀',
);
const path = fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join('/'));

test('any moves keep every session with its folder, and undoing them gives back every byte', async () => {
  const sessions = fc.array(fc.tuple(fc.constantFrom(...Object.keys(SESSIONS)), path), {
    minLength: 1,
    maxLength: 6,
  });
  const moves = fc.array(fc.tuple(fc.nat(), path), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(sessions, moves, async (wanted, planned) => {
    const box = createSandbox();
    try {
      const model = wanted.map(([agent, folder]) => SESSIONS[agent](box, box.folder(`work/${folder}`)));
      for (const { cwd } of model) box.write(slugPath(box, cwd, 'memory/MEMORY.md'), cwd);
      writeClaudeState(box, Object.fromEntries(model.map(({ cwd }) => [cwd, { allowedTools: [] }])));
      writeHistory(
        box,
        model.map(({ cwd }) => cwd),
      );
      const [before, made] = [userFiles(box), []];
      for (const [pick, target] of planned) {
        const [from, to] = [model[pick % model.length].cwd, box.path('work', target)];
        if (fs.existsSync(to) || to.startsWith(`${from}/`)) continue;
        await runCarry(project, {
          root: box.root,
          cwd: to,
          from,
          kind: 'move',
          command: ['mv', from, to],
          ...quiet,
        });
        made.unshift(to);
        for (const session of model)
          if (`${session.cwd}/`.startsWith(`${from}/`)) session.cwd = to + session.cwd.slice(from.length);
        const places = (list) => Object.fromEntries(list.map(({ id, cwd }) => [id, cwd]));
        assert.deepEqual(places(allSessions(box.root)), places(model));
      }
      for (const cwd of made) await undoCarry({ root: box.root, cwd, ...quiet });
      assert.deepEqual(userFiles(box), before);
    } finally {
      box.remove();
    }
  });
  await fc.assert(property, seeded(25));
});

test('a damaged journal is named or refused, and never half understood', async (t) => {
  const box = createSandbox(t);
  busyProject(box);
  await box.ok(['mv', 'app', 'shop']);
  const [{ file }] = readJournals(box.root, assert.fail);
  const text = box.read(file);
  const damage = fc.tuple(
    fc.nat(text.length),
    fc.nat(40),
    fc.constantFrom('', '"', '{}', 'null', '0', '\n', '"x"'),
  );
  fc.assert(
    fc.property(damage, ([at, length, insert]) => {
      box.write(file, text.slice(0, at) + insert + text.slice(at + length));
      const warnings = [];
      const [journal] = readJournals(box.root, (warning) => warnings.push(warning));
      for (const warning of warnings) assert.ok(warning.includes(file), warning);
      try {
        for (const write of journal ? planOf(journal, project).writes : [])
          assert.ok(write.paths.every((each) => each.startsWith('/')));
      } catch (error) {
        assert.ok(isRefusal(error) && error.message.includes(file), error);
      }
    }),
    seeded(300),
  );
  box.write(file, text.replace('"version":1', '"version":2'));
  assert.match((await box.rootbound(['undo', '-C', 'shop'])).stderr, /format version 2/);
});
