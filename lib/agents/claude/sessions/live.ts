import { join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { namesIn } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { linuxStatus, parseStart, startedByPs } from '../../../system/process-table.ts';
import { isRunning } from '../../../system/process.ts';
import { readBytes } from '../../../system/read.ts';
import { entryAt } from '../../../system/tree.ts';
import { pathField, textField } from '../../shared/transcripts/fields.ts';
import type { LiveSession } from '../../contract/sessions.ts';

/** `ps` rounds a start to the second, and some file systems a time to two. */
const SLACK_MS = 3000;

/** Time zones are whole quarters of an hour apart. */
const QUARTER_HOUR_MS = 900_000;

/** A killed client leaves its file behind, and its pid may since have gone to another program. */
function isSameProcess(pid: number, recordedStart: unknown, file: string): boolean {
  const start = typeof recordedStart === 'number' ? String(recordedStart) : textField(recordedStart);
  if (process.platform === 'linux') {
    const status = linuxStatus(pid);
    return !status || (!status.zombie && (start ?? status.startTicks) === status.startTicks);
  }
  const startedMs = startedByPs(pid);
  if (startedMs > (entryAt(file)?.mtimeMs ?? 0) + SLACK_MS) return false;
  // If the file has a start as `ps` prints it, that is in a zone which we do not know.
  const apart = Math.abs(startedMs - parseStart(start ?? ''));
  return !(apart > 24 * 3_600_000 || (apart + SLACK_MS) % QUARTER_HOUR_MS > 2 * SLACK_MS);
}

/** The Claude Code sessions that are running now. */
export function liveClaudeSessions(root: Root): LiveSession[] {
  const folder = join(claudeFolder(root), 'sessions');
  return namesIn(folder).flatMap((name) => {
    const pid = Number(/^(\d+)\.json$/.exec(name)?.[1]);
    const record =
      isRunning(pid) && parseLine(readBytes(join(folder, name), LIMITS.configFile)?.toString() ?? '');
    if (!record || !isSameProcess(pid, record.procStart, join(folder, name))) return [];
    return [{ pid, id: textField(record.sessionId), cwd: pathField(record.cwd) }];
  });
}
