import { join } from 'node:path';
import {
  type Line,
  linesBackward,
  linesForward,
  type OpenFile,
  pickFrom,
  readFirstLine,
  withOpenFile,
} from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { mayLieIn } from '../../../paths/containment.ts';
import type { Root } from '../../../store/root.ts';
import { unlessMissing } from '../../../system/refusal.ts';
import { asTitle, pathField, readSession, recordField, textField } from '../../shared/transcripts/fields.ts';
import type { Session } from '../../contract/sessions.ts';
import { promptOf } from './prompt.ts';
import { byThread, codexHome, listRollouts } from './store.ts';
import { readThreads } from './threads.ts';

export const payloadOf = (line: Line | undefined): Line => recordField(line?.payload);

export const isMeta = (line: Line): boolean =>
  line.type === 'session_meta' && typeof payloadOf(line).id === 'string';

/** The first line of a rollout from before there was `session_meta`. */
export const isEarlyHeader = (line: Line): boolean =>
  typeof line.id === 'string' &&
  /^[\da-f-]{36}$/.test(line.id) &&
  typeof line.timestamp === 'string' &&
  'instructions' in line &&
  Object.keys(line).every((key) => ['id', 'timestamp', 'instructions', 'git'].includes(key));

const isTurnContext = (line: Line): boolean => line.type === 'turn_context';

const isSettings = (line: Line): boolean => payloadOf(line).type === 'thread_settings_applied';

/** The last of each of the two lines from which a resumed thread takes its folder and its sandbox. */
export const lastSettings = (file: OpenFile): Line[] =>
  [
    pickFrom(linesBackward(file, 'turn_context'), (line) => (isTurnContext(line) ? line : undefined)),
    pickFrom(linesBackward(file, 'thread_settings_applied'), (line) => (isSettings(line) ? line : undefined)),
  ].filter((line) => line !== undefined);

function cwdSetBy(line: Line): string | undefined {
  if (isSettings(line)) return pathField(recordField(payloadOf(line).thread_settings).cwd);
  return isTurnContext(line) || isMeta(line) ? pathField(payloadOf(line).cwd) : undefined;
}

function read(transcript: string): Partial<Session> {
  if (!transcript.endsWith('.jsonl')) return { unreadable: 'it is compressed' };
  return withOpenFile(transcript, (file) => {
    const meta = parseLine(readFirstLine(file) ?? '');
    if (meta && isEarlyHeader(meta))
      return { unreadable: 'an early Codex wrote it, which recorded no folder' };
    const cwd = meta && isMeta(meta) ? pickFrom(linesBackward(file, '"cwd"'), cwdSetBy) : undefined;
    if (cwd === undefined) return { unreadable: 'its first line is no session_meta with a cwd' };
    const { git, source } = payloadOf(meta);
    return {
      cwd,
      modifiedMs: file.modifiedMs,
      title: asTitle(pickFrom(linesForward(file, '"user"'), promptOf)),
      branch: textField(recordField(git).branch),
      auxiliary: transcript.includes('/archived_sessions/') || 'subagent' in recordField(source),
      parent: textField(recordField(recordField(recordField(source).subagent).thread_spawn).parent_thread_id),
    };
  });
}

/** Only a thread's last rollout is listed. The earlier ones hold the start of its history, and go where it goes. */
function asOneThread(rollouts: Session[]): Session[] {
  const [earlier, last] = [rollouts.slice(0, -1), rollouts.at(-1)];
  if (earlier.length === 0 || last?.cwd === undefined) return rollouts;
  return [
    ...earlier.map((rollout) => ({ ...rollout, cwd: last.cwd, auxiliary: true })),
    { ...last, title: earlier[0]?.title ?? last.title },
  ];
}

/** The names that `/rename` gave, by thread. The last line for each counts. */
const threadNames = (root: Root): Map<unknown, string | undefined> =>
  new Map(
    unlessMissing(() =>
      withOpenFile(join(codexHome(root), 'session_index.jsonl'), (file) =>
        Array.from(
          linesForward(file, '"thread_name"'),
          ({ id, thread_name }) => [id, textField(thread_name)] as const,
        ),
      ),
    ),
  );

export function codexSessions(root: Root, within?: string[]): Session[] {
  const rollouts = listRollouts(root);
  // Rollouts are filed by date, so only the database can spare us from reading every one.
  const isWanted = mayLieIn(within);
  const rows = within && rollouts.length > 0 ? readThreads(root).rows : [];
  const elsewhere = new Set(rows.filter(({ cwd }) => !isWanted(cwd)).map(({ id }) => id));
  const names = rollouts.length > 0 ? threadNames(root) : undefined;
  return byThread(rollouts.filter(({ id }) => !elsewhere.has(id))).flatMap((thread) =>
    asOneThread(
      thread.flatMap(({ id, transcript }) =>
        readSession({ agent: 'codex', id, transcript }, () => read(transcript)),
      ),
    ).map((session) => ({ ...session, title: asTitle(names?.get(session.id)) ?? session.title })),
  );
}
