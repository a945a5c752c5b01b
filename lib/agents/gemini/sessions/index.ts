import type { SessionsPart } from '../../sessions.ts';
import { isHeader } from './chat.ts';
import { liveGemini } from './live.ts';
import { geminiSessions } from './scan.ts';

export const sessions: SessionsPart = {
  list: geminiSessions,
  live: liveGemini,
  resumeCommand: (_, { id }, args) => ({ command: ['gemini', '--resume', id, ...args], env: {} }),
  recognise: {
    kindOf: (line) => (isHeader(line) ? 'transcript' : undefined),
    telltales: [['sessionId', 'projectHash']],
  },
  conversation: async () => (await import('./conversation.ts')).reader,
  cleanup: async () => (await import('./cleanup.ts')).cleanup,
};
