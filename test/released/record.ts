// Writes test/fixtures/release-VERSION.tar.gz: a root, a project and a bundle as this build stores them. Run it
// once for each release that changes a stored format, with `npx tsx scripts/run-isolated.ts test/released/record.ts`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { killedAt } from '../support/kill.ts';
import { repository } from '../support/sandbox.ts';
import { busyProject, claudeSession, startSession } from '../support/stores.ts';
import { identityText, SANDBOX_NAME_LENGTH, sandboxOfFixedLength } from './unpack.ts';

const box = sandboxOfFixedLength();
assert.equal(box.dir.length, SANDBOX_NAME_LENGTH);
const { app, nested, far, sessions } = busyProject(box);
box.write('home/.claude/settings.json', '{\n  "model": "opus"\n}\n');
box.write('home/.claude/rootbound/config.json', '{ "version": 1, "editGuard": { "mode": "ask" } }\n');
box.write('home/.gemini/settings.json', '{ "mcpServers": { "db": { "command": "db" } } }\n');
await box.ok(['init', '--agent', 'codex,gemini,opencode,pi', '--no-keep-sessions'], { cwd: app });
for (const session of sessions.slice(0, 3)) await startSession(box, session);
const call = { session_id: sessions[0].id, cwd: nested, tool_use_id: 'toolu_1' };
await box.hook('pre-shell', { ...call, tool_name: 'Bash', tool_input: { command: 'git push' } });
await box.rootbound(['once', 'finished', '--', 'sh', '-c', 'exit 3']);
await box.rootbound(['once', 'lost', '--', 'sh', '-c', 'kill -9 $$']);
await box.run('git', ['commit', '--allow-empty', '--message', 'By an agent'], {
  cwd: app,
  env: { CLAUDE_CODE_SESSION_ID: sessions[0].id },
});
box.write('app/draft.txt', 'Never committed\n');
const clean = { tool_name: 'Bash', tool_use_id: 'toolu_3', tool_input: { command: 'rm draft.txt' } };
await box.hook('pre-shell', { session_id: sessions[0].id, cwd: app, ...clean });
fs.rmSync(box.path('app/draft.txt'));
await box.ok(['bind', far, '--session', sessions[1].id]);
await box.ok(['export', box.path('sessions.tgz')], { cwd: app });
await box.ok(['mv', 'app', 'shop']);

claudeSession(box, box.folder('notes'));
assert.equal((await box.rootbound(['mv', 'notes', 'diary'], killedAt(2, 'progress'))).signal, 'SIGKILL');

// A copy of the package is no stored format, and git's samples are not ours.
for (const path of ['home/.claude/rootbound/runtime', 'home/.local'])
  fs.rmSync(box.path(path), { recursive: true });
const identities = Object.fromEntries(
  fs
    .readdirSync(box.dir, { recursive: true, encoding: 'utf8' })
    .map((path) => [path, identityText(box.path(path))]),
);
box.write(
  'recorded.json',
  JSON.stringify({ dir: box.dir, sessions: sessions.map(({ id }) => id), identities }),
);
const archive = join(repository, `test/fixtures/release-${manifest.version}.tar.gz`);
assert.equal(
  (await box.run('tar', ['--exclude=*.sample', '--numeric-owner', '-czf', archive, '.'])).status,
  0,
);
box.remove();
