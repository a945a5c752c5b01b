import { join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { linuxStatus } from '../../../system/process-table.ts';
import { isRunning } from '../../../system/process.ts';
import { readBytes } from '../../../system/read.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import type { LiveSession } from '../../contract/sessions.ts';

/** A killed client leaves its file behind, and its pid may since have gone to another program. */
function isSameProcess(pid: number, recordedStart: unknown): boolean {
  const status = linuxStatus(pid);
  const start = typeof recordedStart === 'number' ? String(recordedStart) : textField(recordedStart);
  return status ? !status.zombie && (start ?? status.startTicks) === status.startTicks : isRunning(pid);
}

/** The Claude Code sessions that are running now. */
export function liveClaudeSessions(root: Root): LiveSession[] {
  const folder = join(claudeFolder(root), 'sessions');
  return namesIn(folder).flatMap((name) => {
    const pid = Number(/^(\d+)\.json$/.exec(name)?.[1]);
    const record =
      isRunning(pid) && parseLine(readBytes(join(folder, name), LIMITS.configFile)?.toString() ?? '');
    if (!record || !isSameProcess(pid, record.procStart)) return [];
    return [{ pid, id: textField(record.sessionId), cwd: pathField(record.cwd) }];
  });
}
