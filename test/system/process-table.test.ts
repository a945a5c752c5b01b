import assert from 'node:assert/strict';
import { test } from 'node:test';
import { liveClaudeSessions } from '../../lib/agents/claude/sessions/live.ts';
import { fromProc, fromTools } from '../../lib/system/process-table.ts';
import { createSandbox, eventually } from '../support/sandbox.ts';

const onLinux = { skip: process.platform !== 'linux' && 'needs /proc' };

for (const [name, table, options] of [
  ['/proc', fromProc, onLinux],
  ['ps and lsof', fromTools, {}],
] as const) {
  test(`${name}: a process is found by its title, and by the lock that it holds`, options, async (t) => {
    const box = createSandbox(t);
    const [title, lock, before] = [`t${process.pid}`, box.write('a.lock', ''), Date.now()];
    assert.equal(table.lockHolder(lock), undefined);
    const titled = box.start(
      process.execPath,
      ['-e', `process.title = '${title}'; console.log('up'); process.stdin.resume()`],
      { cwd: box.folder('a b') },
    );
    const holder = box.start('perl', [
      '-e',
      'open(F, "<", $ARGV[0]); flock(F, 2); $| = 1; print "up"; <STDIN>',
      lock,
    ]);
    await eventually(() => titled.output.stdout && holder.output.stdout, 'both to start');
    const [{ pid, cwd, startedMs }, ...others] = table.titled(title);
    assert.deepEqual([pid, cwd, others], [titled.child.pid, box.path('a b'), []]);
    assert.ok(startedMs > before - 2000 && startedMs < Date.now() + 2000);
    assert.equal(table.lockHolder(lock), holder.child.pid);
  });
}

test("a dead client's file is not live, even if its pid has gone to another program", onLinux, (t) => {
  const box = createSandbox(t);
  box.write(`home/.claude/sessions/${process.pid}.json`, JSON.stringify({ sessionId: 'a', procStart: '1' }));
  assert.deepEqual(liveClaudeSessions(box.root), []);
});
