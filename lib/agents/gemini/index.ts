import { join } from 'node:path';
import { isFolder } from '../../system/files.ts';
import type { Agent } from '../contract/agent.ts';
import { geminiFolder } from './home.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';

const LOGINS = [
  'oauth_creds.json',
  'gemini-credentials.json',
  'mcp-oauth-tokens.json',
  'a2a-oauth-tokens.json',
];

export const gemini: Agent = {
  name: 'gemini',
  client: {
    title: 'Gemini CLI',
    isInUse: (root) => isFolder(geminiFolder(root)),
    logins: (root) => LOGINS.map((name) => join(geminiFolder(root), name)),
  },
  sessions,
  hooks,
  servers,
};
