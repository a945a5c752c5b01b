import { basename, dirname } from 'node:path';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { isRecord } from '../../../formats/json.ts';
import { contains } from '../../../paths/containment.ts';
import { claudeFolder, clientFolder, type Root } from '../../../store/root.ts';
import { textField } from '../../shared/transcripts/fields.ts';
import type { Launch, Session, SessionsPart } from '../../contract/sessions.ts';
import { carry } from './carry.ts';
import { liveClaudeSessions } from './live.ts';
import { places, storeVariables } from './places.ts';
import { claudeSessions, claudeSessionsWithId } from './scan.ts';
import { isChosenName, projectsFolder } from './slug.ts';
import { readOpening } from './transcript.ts';

function resumeCommand(root: Root, { id, transcript, cwd = '' }: Session, args: string[]): Launch {
  const began = withOpenFile(transcript, readOpening).cwd ?? cwd;
  // The recorded system prompt of a carried session still names the old project's memory.
  const freshPrompt = contains(began, cwd) ? [] : ['--system-prompt-snapshot', 'off'];
  const [folder, filedUnder] = [claudeFolder(root), basename(dirname(transcript))];
  const wasNamed = isChosenName(filedUnder) && dirname(dirname(transcript)) === projectsFolder(root);
  const env = wasNamed ? { CLAUDE_CONFIG_DIR: folder, CLAUDE_CODE_PROJECT_DIR_NAME: filedUnder } : {};
  return {
    command: ['claude', '--resume', id, ...freshPrompt, ...args],
    env: folder === clientFolder(root.env) ? env : { ...env, CLAUDE_CONFIG_DIR: folder },
  };
}

const OPENING_TYPES = [
  'queue-operation',
  'custom-title',
  'api-request-route',
  'worktree-state',
  'permission-mode',
];

function kindOf(line: Line): 'transcript' | 'prompt history' | undefined {
  if (typeof line.display === 'string' && typeof line.project === 'string' && 'timestamp' in line)
    return 'prompt history';
  const isMessage = 'parentUuid' in line || (typeof line.uuid === 'string' && isRecord(line.message));
  const isOpening = OPENING_TYPES.includes(textField(line.type) ?? '');
  return typeof line.sessionId === 'string' && typeof line.type === 'string' && (isMessage || isOpening)
    ? 'transcript'
    : undefined;
}

export const sessions: SessionsPart = {
  list: claudeSessions,
  withId: claudeSessionsWithId,
  live: liveClaudeSessions,
  carry,
  residue: { places, projectPaths: ['.claude', '.mcp.json', 'CLAUDE.local.md'] },
  storeVariables,
  resumesAnywhere: true,
  resumeCommand,
  recognise: {
    kindOf,
    telltales: [
      ['sessionId', 'type', 'parentUuid'],
      ['sessionId', 'type', 'uuid', 'message'],
      ...OPENING_TYPES.map((type) => ['sessionId', type]),
      ['display', 'project', 'timestamp'],
    ],
  },
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  conversation: async () => (await import('./conversation.ts')).reader,
  cleanup: async () => (await import('./cleanup.ts')).cleanup,
};
