// A running Claude Code session without the client: a real process, and the files that the client keeps for it.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { linuxStatus } from '../../lib/system/process-table.ts';
import { actAs } from './callers.ts';
import type { Sandbox } from './sandbox.ts';
import { claudeSession, jsonLines } from './stores.ts';

export async function runningSession(box: Sandbox, cwd: string, prompt = 'Retry uploads') {
  const { id, transcript } = claudeSession(box, cwd, { prompt });
  const { child, done } = box.start('sleep', ['600']);
  const { pid } = child;
  const announce = (fields = {}) =>
    box.write(
      join(box.config, 'sessions', `${pid}.json`),
      JSON.stringify({ pid, sessionId: id, cwd, procStart: linuxStatus(pid)?.startTicks, ...fields }),
    );
  announce();
  const caller = actAs(box, id);
  await caller.start(cwd);

  function record(name: string, input: object) {
    const [callId, timestamp] = [`toolu_${randomUUID()}`, new Date().toISOString()];
    const line = (type: string, block: object) => ({ type, cwd, timestamp, message: { content: [block] } });
    const lines = [
      line('assistant', { type: 'tool_use', id: callId, name, input }),
      line('user', { type: 'tool_result', tool_use_id: callId, content: 'ok' }),
    ];
    fs.appendFileSync(transcript, jsonLines(lines));
  }

  return {
    ...caller,
    id,
    pid,
    announce,
    /** These change a file, and record it as the client would. */
    wrote(name: string, content: string) {
      record('Write', { file_path: box.write(join(cwd, name), content), content });
    },
    edited(name: string, before: string, after: string) {
      const file = box.write(join(cwd, name), box.read(join(cwd, name)).replace(before, after));
      record('Edit', { file_path: file, old_string: before, new_string: after });
    },
    async ran(command: string) {
      await box.run('sh', ['-c', command], { cwd });
      record('Bash', { command });
    },
    async kill() {
      child.kill('SIGKILL');
      await done;
    },
  };
}
