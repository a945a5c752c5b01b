// A move, and an export with an import, are two ways to the same session.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { slugOf } from '../../lib/agents/claude/sessions/slug.ts';
import { readDatabase } from '../../lib/agents/opencode/sessions/database.ts';
import { readRows } from '../../lib/agents/opencode/sessions/rows.ts';
import { listFolder } from '../../lib/agents/shared/transcripts/session-files.ts';
import { connect, query } from '../../lib/system/sqlite.ts';
import { exportFrom, importInto, sessionsOf, transfer } from '../support/carries.ts';
import { geminiPath, geminiPrompt, geminiSession } from '../support/gemini-store.ts';
import { opencodeProgram } from '../support/opencode.ts';
import { createSandbox } from '../support/sandbox.ts';
import {
  claudeMessage,
  claudeSession,
  codexSession,
  jsonLines,
  piSession,
  slugPath,
} from '../support/stores.ts';

const DATABASE = '.local/share/opencode/opencode.db';

/** Each writes a session with all that its client names by a path. */
const WRITERS = {
  claude(box, app: string, cwd: string) {
    const [id, memory] = [randomUUID(), slugPath(box, app, 'memory')];
    const saved = box.write(slugPath(box, cwd, id, 'tool-results/long.txt'), 'long');
    const result = claudeMessage(id, cwd, `Full output saved to: ${saved}`);
    box.write(slugPath(box, cwd, id, 'subagents/agent-a.jsonl'), jsonLines([result]));
    box.write(slugPath(box, cwd, id, 'subagents/agent-a.meta.json'), JSON.stringify({ worktreePath: cwd }));
    box.write(join(box.config, 'file-history', id, 'a@v1'), 'before');
    box.write(join(memory, 'MEMORY.md'), 'Uses tabs.\n');
    const attachment = { type: 'prompt_snapshot', systemPrompt: [`Your memory is at \`${memory}/\`.`] };
    const rest = jsonLines([
      { type: 'attachment', uuid: randomUUID(), attachment },
      result,
      {
        type: 'file-history-delta',
        trackingPath: 'a',
        backup: { backupFileName: 'a@v1', realParentDir: cwd },
      },
      { ...claudeMessage(id, cwd, 'Now on the branch'), gitBranch: 'feat' },
      {
        type: 'worktree-state',
        sessionId: id,
        worktreeSession: { originalCwd: app, worktreePath: cwd, sessionId: id },
      },
      { type: 'relocated', sessionId: id, relocatedCwd: cwd },
    ]);
    claudeSession(box, cwd, { id, enteredFrom: app, rest });
  },
  codex: (box, _, cwd: string) => codexSession(box, cwd),
  pi: (box, _, cwd: string) => piSession(box, cwd),
  gemini(box, app: string, cwd: string) {
    const edit = { id: 'edit', type: 'gemini', toolCalls: [{ resultDisplay: { filePath: `${cwd}/a` } }] };
    const lines = [geminiPrompt('go'), edit, { $set: { directories: [cwd, app] } }];
    const { id, transcript } = geminiSession(box, cwd, { lines });
    const saved = box.write(geminiPath(box, `tmp/feat/tool-outputs/session-${id}/a.txt`), 'long');
    fs.appendFileSync(transcript, jsonLines([{ id: 'long', type: 'gemini', content: `See: ${saved}` }]));
  },
  async opencode(box, app: string, cwd: string, other) {
    await box.run(opencodeProgram, ['db', 'SELECT 1']);
    const database = connect(join(box.home, DATABASE));
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    other.write(join(other.home, DATABASE), fs.readFileSync(join(box.home, DATABASE)));
    const project = box.git(app, 'rev-list', '--max-parents=0', 'HEAD');
    const rules = JSON.stringify([{ permission: 'edit', pattern: `${cwd}/.env`, action: 'deny' }]);
    for (const [sql, ...values] of [
      [
        "INSERT INTO project (id, worktree, sandboxes, time_created, time_updated) VALUES (given(0), given(1), '[]', 1, 1)",
        project,
        app,
      ],
      [
        `INSERT INTO session (id, project_id, directory, path, permission, slug, title, version, time_created, time_updated)
          VALUES ('ses_one', given(0), given(1), '', given(2), 's', 'A title', '1', 1, ${Date.now()})`,
        project,
        cwd,
        rules,
      ],
      [`INSERT INTO message VALUES ('msg_one', 'ses_one', 1, 1, '{"role":"user"}')`],
      [`INSERT INTO part VALUES ('prt_one', 'msg_one', 'ses_one', 1, 1, '{"type":"text","text":"Hello"}')`],
    ])
      query(database, sql, ...values);
    database.close();
  },
};

/** A project's one session and its files, with this machine's own paths taken out. */
function describe(box, project: string, strangers: string[]) {
  const [{ transcript, modifiedMs, ...listed }, ...others] = sessionsOf(box, project);
  assert.deepEqual(others, []);
  const folders = [
    slugPath(box, project),
    slugPath(box, listed.cwd),
    geminiPath(box, 'tmp/feat/tool-outputs'),
  ];
  const files = folders.flatMap((folder) =>
    listFolder(folder, '').map(({ name, path }) => [name, box.read(path)]),
  );
  const content =
    listed.agent === 'opencode'
      ? readDatabase(transcript, (database) => readRows(database, listed.id))
      : box.read(transcript);
  let text = JSON.stringify({ listed, seconds: Math.round(modifiedMs / 1000), content, files }, undefined, 1);
  for (const [index, path] of [...strangers, project, box.dir].entries())
    text = text.replaceAll(path, `<${index}>`).replaceAll(slugOf(path), `<slug ${index}>`);
  return text;
}

for (const [agent, write] of Object.entries(WRITERS)) {
  test(`a move and an import give the same ${agent} session`, async (t) => {
    const [desktop, laptop] = [createSandbox(t), createSandbox(t)];
    const app = desktop.repo('app', { '.gitignore': '.claude\n' });
    const feat = desktop.worktree(app, 'app/.claude/worktrees/feat');
    await write(desktop, app, feat, laptop);
    const [shop, clone] = [desktop.path('shop'), laptop.path('shop')];
    laptop.git(laptop.dir, 'clone', '--quiet', app, clone);
    await importInto(laptop, clone, (await exportFrom(desktop, app)).file);
    await transfer(desktop, 'move', app, shop);

    // Old lines stay as they are, and name the desktop's old paths on both machines.
    const old = [slugPath(desktop, app), app];
    const [moved, imported] = [describe(desktop, shop, old), describe(laptop, clone, old)];
    // A Gemini slug that is handed over keeps its outputs where they are.
    const repeated = /\{\\"id\\":\\"long\\"[^\n]*?\}\\n/g;
    assert.equal(imported.replace(repeated, ''), moved.replace(repeated, ''));
    const [{ cwd, branch }] = sessionsOf(laptop, clone);
    assert.deepEqual(
      [cwd, branch],
      [join(clone, '.claude/worktrees/feat'), agent === 'claude' ? 'feat' : undefined],
    );
  });
}
