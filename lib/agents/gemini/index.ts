import { isFolder } from '../../system/files.ts';
import type { Agent } from '../contract/agent.ts';
import { geminiFolder } from './home.ts';
import { hooks } from './hooks/index.ts';
import { servers } from './servers/index.ts';
import { sessions } from './sessions/index.ts';

export const gemini: Agent = {
  name: 'gemini',
  client: { title: 'Gemini CLI', isInUse: (root) => isFolder(geminiFolder(root)) },
  sessions,
  hooks,
  servers,
};
