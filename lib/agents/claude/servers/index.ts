import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFolder, type Root } from '../../../store/root.ts';
import type { ServersPart } from '../../contract/servers.ts';
import { liveClaudeSessions } from '../sessions/live.ts';
import { claudeStateFile, editClaudeState, readClaudeState } from '../state-file.ts';
import { serverOfCall } from './called.ts';
import { serverConfig } from './config.ts';
import { applyEdit, mirrors } from './edits.ts';
import { replacePlugin } from './plugins.ts';

/** Unlike a server's environment, this follows /clear. */
function sessionOfProcess(root: Root, pid: number): string | undefined {
  // Most processes are no client, and looking at one name is cheaper than reading every session.
  if (!existsSync(join(claudeFolder(root), 'sessions', `${pid}.json`))) return undefined;
  return liveClaudeSessions(root).find((session) => session.pid === pid)?.id;
}

export const servers: ServersPart = {
  read: (root) => serverConfig(root, readClaudeState(root)),
  edit: (root, plan) =>
    editClaudeState(root, (original, state) =>
      plan(serverConfig(root, state)).reduce(
        (text, edit) => applyEdit(text, claudeStateFile(root), edit),
        original,
      ),
    ),
  mirrors,
  replacePlugin,
  serverOfCall,
  addCommand: 'claude mcp add',
  client: {
    callIdKey: 'claudecode/toolUseId',
    sessionVariable: 'CLAUDE_CODE_SESSION_ID',
    sessionOfProcess,
    structuredOnlyName: 'claude-code',
    passesEnvironment: true,
  },
};
