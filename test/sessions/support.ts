// A Claude Code session that is written step by step, with each line linked to the one before it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { cli, type Sandbox } from '../support/sandbox.ts';
import { jsonLines, slugPath } from '../support/stores.ts';

let clock = Date.parse('2026-01-01');
export const now = () => new Date((clock += 10_000)).toISOString();

export function commitByHand(box: Sandbox, cwd: string, message = 'By hand') {
  const date = now();
  const env = { ...box.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  execFileSync('sh', ['-c', 'git add -A && git commit -qm "$0"', message], { cwd, env });
}

/** A repository whose first commit is older than any session. */
export function oldRepo(box: Sandbox, files: Record<string, string> = { 'README.md': 'main\n' }) {
  const app = box.folder(randomUUID());
  box.git(app, 'init', '--quiet');
  for (const [name, text] of Object.entries(files)) box.write(join(app, name), text);
  commitByHand(box, app);
  return app;
}

export function talkIn(box: Sandbox, cwd: string, id: string = randomUUID(), file = `${id}.jsonl`) {
  const transcript = box.write(slugPath(box, cwd, file), '');
  let parentUuid: string | null = null;
  const append = (text: string) => fs.appendFileSync(transcript, text);
  function add(type: string, content, more = {}) {
    const [uuid, message] = [randomUUID(), { role: type, content }];
    const place = { cwd, sessionId: id, gitBranch: 'main', timestamp: now() };
    append(jsonLines([{ parentUuid, type, message, uuid, ...place, ...more }]));
    return (parentUuid = uuid);
  }
  function call(name: string, input: object, output = '', { isError = false, record = {} } = {}) {
    const callId = randomUUID();
    add('assistant', [{ type: 'tool_use', id: callId, name, input }]);
    const result = { type: 'tool_result', tool_use_id: callId, content: output, is_error: isError };
    add('user', [result], { toolUseResult: record });
  }
  return {
    id,
    transcript,
    append,
    add,
    call,
    ask: (text: string) => add('user', text),
    answer: (text: string) => add('assistant', [{ type: 'text', text }]),
    rewindTo: (uuid: string) => (parentUuid = uuid),
    subagent: (name: string) => talkIn(box, cwd, id, `${id}/subagents/${name}.jsonl`),
    /** The command really runs. */
    run(command: string, record = {}) {
      const date = now();
      const env = { ...box.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
      call('Bash', { command }, execFileSync('bash', ['-c', command], { cwd, env }).toString(), { record });
    },
    write(name: string, content: string) {
      call('Write', { file_path: box.write(join(cwd, name), content), content });
    },
  };
}

/** A thread with these payloads as its items, and no events, as Codex 0.70 writes it. */
export function codexThread(box: Sandbox, cwd: string, payloads: object[]) {
  const id = randomUUID();
  const lines = [
    { timestamp: now(), type: 'session_meta', payload: { id, cwd, cli_version: '0.70.0' } },
    ...payloads.map((payload) => ({ timestamp: now(), type: 'response_item', payload })),
  ];
  const name = `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`;
  return { id, transcript: box.write(join(box.home, name), jsonLines(lines)) };
}

export const codexPrompt = (text: string) => ({
  type: 'message',
  role: 'user',
  content: [{ type: 'input_text', text }],
});

/** Runs a command that rootbound suggested. */
export async function follow(box: Sandbox, command: string) {
  const bin = box.path('suggested');
  box.write(join(bin, 'rootbound'), `#!/bin/sh\nexec '${process.execPath}' '${cli}' "$@"\n`, 0o755);
  const { stdout, stderr } = await box.run('sh', ['-c', command], {
    env: { PATH: `${bin}:${box.env.PATH}` },
  });
  return stdout + stderr;
}
