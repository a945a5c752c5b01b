// A Windows home that was copied into WSL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nativePath, portablePath } from '../../lib/paths/windows.ts';
import { createSandbox } from '../support/sandbox.ts';
import {
  claudeProjects,
  claudeSession,
  slugPath,
  userFiles,
  writeClaudeState,
  writeHistory,
} from '../support/stores.ts';

test('each spelling of a Windows path has one portable form', () => {
  for (const [written, portable, native] of [
    ['C:\\src\\My App\\', '/C:/src/My App', 'C:\\src\\My App'],
    ['c:/src', '/c:/src', 'c:\\src'],
    ['\\\\?\\C:\\src', '/C:/src', 'C:\\src'],
    ['\\\\server\\share', '/UNC:/server/share', '\\\\server\\share'],
    ['\\\\?\\UNC\\server\\share', '/UNC:/server/share', '\\\\server\\share'],
    ['/src/a\\b', '/src/a\\b', '/src/a\\b'],
  ]) {
    assert.deepEqual([portablePath(written), nativePath(portable)], [portable, native]);
  }
});

test('carry --from takes a Windows path in any letter case, and undo gives back every byte', async (t) => {
  const box = createSandbox(t);
  const app = box.repo('app', { 'src/a.txt': '' });
  for (const cwd of ['C:\\src\\My App', 'c:\\src\\my app\\src', 'C:\\src\\My App 2']) claudeSession(box, cwd);
  box.write('home/.claude/projects/C--src-My-App/memory/MEMORY.md', 'Uses tabs.');
  writeClaudeState(box, { 'C:/src/My App': { hasTrustDialogAccepted: true } });
  writeHistory(box, ['C:\\src\\My App']);
  const before = userFiles(box);
  await box.ok(['carry', '--from', 'C:\\src\\My App', '--apply', '-C', app]);
  assert.deepEqual(
    (await box.json(['sessions', '-C', app])).map(({ cwd }) => cwd),
    [`${app}/src`, app],
  );
  assert.equal(box.read(slugPath(box, app, 'memory/MEMORY.md')), 'Uses tabs.');
  assert.deepEqual(Object.keys(claudeProjects(box)), [app]);
  assert.equal(JSON.parse(box.read('home/.claude/history.jsonl')).project, app);
  await box.ok(['undo', '-C', app]);
  assert.deepEqual(userFiles(box), before);
});
