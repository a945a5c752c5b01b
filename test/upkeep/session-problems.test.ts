// Each problem of the root, the sessions and the registry, with the command that `status` offers for it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { findProject } from '../../lib/checkout/project.ts';
import { gatherStatus } from '../../lib/upkeep/status.ts';
import { createSandbox } from '../support/sandbox.ts';
import { claudeSession, startSession } from '../support/stores.ts';

const STATE = 'home/.claude/rootbound';

test('every problem has a command that mends it, or shows what there is to decide', async (t) => {
  const box = createSandbox(t);
  let cwd = box.repo('my app');
  const [session, other] = [cwd, box.repo('other')].map((top) => claudeSession(box, top));
  await box.ok(['init'], { cwd });
  for (const each of [session, other]) await startSession(box, each);

  const problems = async () =>
    (await gatherStatus({ root: box.root, cwd, project: findProject(cwd), all: true })).filter(
      // After a plain `mv` the git hooks have a problem of their own.
      ({ level, topic }) => level === 'problem' && topic !== 'git hooks',
    );
  const follow = async (message: RegExp) => {
    const found = await problems();
    assert.deepEqual(
      found.filter(({ next }) => !next),
      [],
    );
    const problem = found.find((finding) => message.test(finding.message));
    assert.ok(problem, JSON.stringify(found));
    const { status, stdout, stderr } = await box.run('sh', ['-c', problem.next], { cwd });
    assert.equal(status, 0, stderr);
    return stdout;
  };
  /** `shows` is what the command prints, and `user` the step that only the user may take. */
  const check = (name, cause, message, shows?, user?) =>
    t.test(name, async () => {
      await cause();
      const output = await follow(message);
      if (shows) assert.match(output, shows);
      await user?.(output);
      assert.deepEqual(await problems(), []);
    });
  const move = () => fs.renameSync(cwd, (cwd = `${cwd}x`));
  const refused = (name, file: string, text: string, message, shows) =>
    check(
      name,
      () => [move(), box.write(file, text)],
      message,
      shows,
      () => {
        fs.rmSync(box.path(file));
        return follow(/A carry would make/);
      },
    );
  const runNext = (output: string) => box.run('sh', ['-c', /^Next: (.*)/m.exec(output)[1]]);

  await check('a plain mv', move, /A carry would make/);
  const live = `home/.claude/sessions/${process.pid}.json`;
  await refused(
    'a live session',
    live,
    JSON.stringify({ sessionId: session.id }),
    /is live/,
    new RegExp(`${process.pid} `),
  );
  await refused(
    'a broken .claude.json',
    'home/.claude.json',
    '{\n"a": 1 2}',
    /refused.*on line 2/,
    /^"a": 1 2\}/,
  );
  await check(
    'another project was moved',
    async () => {
      fs.renameSync(other.cwd, box.path('moved'));
      await box.hook('session-start', { session_id: 'new', cwd: box.path('moved') });
    },
    /Stranded in \S+other/,
  );
  await check('a folder is gone', () => claudeSession(box, box.path('gone')), /Stranded/, /planned/, runNext);

  await check('a damaged registry', () => box.write(`${STATE}/registry.json`, '{'), /registry is damaged/);
  for (const [file, text, message] of [
    ['registry.json', '{"version": 2}', /format version 2/],
    ['published.json', '{"version": 1}', /not a published mark/],
  ] as const) {
    const before = box.read(`${STATE}/${file}`);
    const shows = new RegExp(`rootbound/${file}\n`);
    await check(
      `${file} holds ${text}`,
      () => box.write(`${STATE}/${file}`, text),
      message,
      shows,
      () => box.write(`${STATE}/${file}`, before),
    );
  }
});
