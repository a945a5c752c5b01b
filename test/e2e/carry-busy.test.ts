// A large repository with a real session crosses file systems, is copied, and comes back, while its user works.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bash, runClaude } from '../support/claude.ts';
import { otherDisk, twoDisks } from '../support/disks.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';

test(
  'mv, cp and undo lose nothing of a busy repository, and its conversation goes on',
  twoDisks,
  async (t) => {
    const box = createSandbox(t);
    const files = Array.from({ length: 5000 }, (_, index) => [
      `src/${index % 50}/${index}.txt`,
      `${index % 7}`,
    ]);
    const app = box.repo('app', Object.fromEntries(files));
    const [wt, moved] = [box.path('wt'), join(otherDisk(t), 'x/app')];
    box.git(app, 'worktree', 'add', '--quiet', '--no-checkout', wt);
    await runClaude(box, { cwd: app, prompt: 'REMEMBER-ME' });

    const saved = new Map<string, string>();
    const commits: string[] = [];
    async function whileWorking(top: string, words: string[]) {
      const script = join(import.meta.dirname, '../support/busy-user.mjs');
      const user = box.start(process.execPath, [script, `${saved.size + 1}`, top, wt]);
      await eventually(() => user.output.stdout, 'the user to start');
      await box.ok(words);
      user.child.stdin.end();
      for (const line of (await user.done).stdout.trim().split('\n')) {
        const { key, content, commit } = JSON.parse(line);
        if (key) saved.set(key, content);
        if (commit) commits.push(commit);
      }
    }

    await whileWorking(app, ['mv', app, moved]);
    await box.ok(['cp', moved, 'exp']);
    box.git(box.path('exp'), 'fsck', '--connectivity-only');
    box.git(moved, 'add', '--all');
    box.git(moved, 'commit', '--quiet', '--message', 'All that was saved');
    await whileWorking(moved, ['undo', '-C', 'exp']);
    await whileWorking(moved, ['undo', '-C', moved]);

    // A save that was under way at the very last moment stays in a folder beside the project.
    const left = [box.dir, join(moved, '..')].filter(fs.existsSync).flatMap((folder) =>
      fs
        .readdirSync(folder)
        .filter((name) => name.includes('left-by'))
        .map((name) => join(folder, name)),
    );
    const contents = [app, wt, ...left].flatMap((top) =>
      fs
        .readdirSync(top)
        .filter((name) => name.startsWith('user-'))
        .map((name) => box.read(join(top, name))),
    );
    assert.deepEqual(
      [...saved.values()].filter((content) => !contents.includes(content)),
      [],
    );
    const log = box.git(wt, 'log', '--all', '--format=%s').split('\n');
    assert.deepEqual([commits.length > 0, commits.filter((subject) => !log.includes(subject))], [true, []]);
    assert.deepEqual([fs.existsSync(moved), fs.existsSync(box.path('exp'))], [false, false]);
    const turn = await runClaude(box, { cwd: app, args: ['--continue'], steps: [bash('ls src/7 | wc -l')] });
    assert.deepEqual([turn.sent('REMEMBER-ME'), turn.calls[0].result.trim()], [true, '100']);
  },
);
