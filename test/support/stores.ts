// Sessions written as the clients write them, for tests that need many, or odd ones.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../lib/agents/claude/sessions/slug.ts';
import { connect, query } from '../../lib/system/sqlite.ts';
import { fingerprint, type Sandbox } from './sandbox.ts';

export const jsonLines = (lines: object[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

export const slugPath = (box: Sandbox, cwd: string, ...names: string[]) =>
  join(box.config, 'projects', slugOf(cwd), ...names);

let age = 100_000;

/** Each one is a little newer than the one before. */
function writeAged(box: Sandbox, path: string, content: string | Buffer) {
  const file = box.write(path, content, 0o600);
  const time = Math.floor(Date.now() / 1000) - age--;
  fs.utimesSync(file, time, time);
  return file;
}

export const claudeMessage = (sessionId: string, cwd: string, content: string) => ({
  parentUuid: null,
  type: 'user',
  message: { role: 'user', content },
  uuid: randomUUID(),
  cwd,
  sessionId,
  gitBranch: 'main',
});

/** With `enteredFrom`, the session began there and entered the worktree `cwd`. `rest` ends the file. */
export function claudeSession(
  box: Sandbox,
  cwd: string,
  { id = randomUUID() as string, prompt = 'Hello', enteredFrom = '', rest = '' } = {},
) {
  const entered = [
    { type: 'relocated', sessionId: id, relocatedCwd: cwd },
    {
      type: 'worktree-state',
      sessionId: id,
      worktreeSession: { originalCwd: enteredFrom, worktreePath: cwd },
    },
  ];
  const lines = [
    { type: 'queue-operation', sessionId: id },
    claudeMessage(id, enteredFrom || cwd, prompt),
    ...(enteredFrom ? entered : []),
  ];
  return { id, cwd, transcript: writeAged(box, slugPath(box, cwd, `${id}.jsonl`), jsonLines(lines) + rest) };
}

export function piSession(box: Sandbox, cwd: string) {
  const id = randomUUID();
  const folder = join(box.home, '.pi/agent/sessions', `--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`);
  const lines = [
    { type: 'session', version: 3, id, cwd },
    { type: 'message', message: { role: 'user', content: 'Hello' } },
  ];
  return {
    id,
    cwd,
    transcript: writeAged(box, join(folder, `2026-01-01T00-00-00-000Z_${id}.jsonl`), jsonLines(lines)),
  };
}

export function codexSession(box: Sandbox, cwd: string) {
  const id = randomUUID();
  const lines = [
    { ordinal: 0, type: 'session_meta', payload: { id, cwd } },
    {
      ordinal: 1,
      type: 'turn_context',
      payload: { cwd, permission_profile: { entries: [{ path: `${cwd}/.git` }] } },
    },
  ];
  const transcript = writeAged(
    box,
    join(box.home, `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`),
    jsonLines(lines),
  );
  const database = connect(join(box.home, '.codex/state_5.sqlite'));
  database.exec(
    'PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, rollout_path, cwd, sandbox_policy)',
  );
  const insert = 'INSERT INTO threads VALUES (given(0), given(1), given(2), given(3))';
  query(database, insert, id, transcript, cwd, JSON.stringify({ path: cwd }));
  database.close();
  return { id, cwd, transcript };
}

export const SESSIONS = { claude: claudeSession, pi: piSession, codex: codexSession };

export function codexRows(box: Sandbox, store = join(box.home, '.codex')) {
  const database = connect(join(store, 'state_5.sqlite'));
  const rows = query(database, 'SELECT give(id, rollout_path, cwd, sandbox_policy) FROM threads');
  database.close();
  return (rows as string[][])
    .map(([id, rollout_path, cwd, sandbox_policy]) => ({ id, rollout_path, cwd, sandbox_policy }))
    .sort((a, b) => a.id.localeCompare(b.id));
}

export const writeClaudeState = (box: Sandbox, projects: object) =>
  box.write(
    join(box.home, '.claude.json'),
    `${JSON.stringify({ numStartups: 3, projects }, undefined, 2)}\n`,
  );

export const claudeProjects = (box: Sandbox) => JSON.parse(box.read(join(box.home, '.claude.json'))).projects;

export const writeHistory = (box: Sandbox, projects: string[]) =>
  box.write(
    join(box.config, 'history.jsonl'),
    jsonLines(projects.map((project, timestamp) => ({ display: `prompt ${timestamp}`, timestamp, project }))),
  );

/** Registers a session as its hooks would. */
export const startSession = (
  box: Sandbox,
  { id, cwd, transcript }: { id: string; cwd: string; transcript: string },
) =>
  box.hook('session-start', {
    hook_event_name: 'SessionStart',
    source: 'startup',
    session_id: id,
    cwd,
    transcript_path: transcript,
  });

/** Everything of the user's in a sandbox. SQLite files and git's index change bytes without changing meaning. */
export const userFiles = (box: Sandbox) =>
  fingerprint(box.dir, /^(home\/\.claude\/rootbound|tmp)$|\.sqlite(-\w+)?$|\/index$/);

/** A project with one of everything that a carry has to handle. */
export function busyProject(box: Sandbox, name = 'app') {
  const app = box.repo(name, { 'README.md': 'main\n', 'src/index.js': '', '.gitignore': '.claude\n' });
  const nested = box.worktree(app, join(app, '.claude/worktrees/w1'));
  const far = box.worktree(app, `far-${name}`);
  const sessions = [
    claudeSession(box, app),
    claudeSession(box, join(app, 'src')),
    claudeSession(box, nested, { enteredFrom: app }),
    piSession(box, app),
    codexSession(box, app),
  ];
  box.write(
    slugPath(box, app, sessions[0].id, 'subagents/agent-a.meta.json'),
    JSON.stringify({ worktreePath: nested }),
  );
  box.write(slugPath(box, app, 'memory/MEMORY.md'), 'Uses tabs.\n');
  writeClaudeState(box, {
    '/elsewhere': { allowedTools: [] },
    [app]: { hasTrustDialogAccepted: true, mcpServers: { db: { command: 'db', args: [`${app}/data`] } } },
  });
  writeHistory(box, ['/elsewhere', app, nested]);
  box.write(
    join(box.home, '.codex/config.toml'),
    `# mine\n[projects.${JSON.stringify(app)}] # why\ntrust_level = "trusted"\n`,
  );
  return { app, nested, far, sessions };
}
