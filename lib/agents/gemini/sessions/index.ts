import { folderVariables } from '../../shared/store-variables.ts';
import type { SessionsPart } from '../../contract/sessions.ts';
import { carryGemini, handOverSlugs } from './carry.ts';
import { chatCopy } from './chat-copy.ts';
import { isHeader } from './chat.ts';
import { liveGemini } from './live.ts';
import { slugMarker } from './marker.ts';
import { geminiSessions } from './scan.ts';
import { geminiStores } from './store.ts';

const ONE_OBJECT = /^\W{0,3}\{\s*"sessionId":\s*"[^"]+",\s*"projectHash":\s*"[^"]+",[^]*?"messages":\s*\[/;

export const sessions: SessionsPart = {
  list: geminiSessions,
  live: liveGemini,
  guessesLive: true,
  carry: {
    prepare: handOverSlugs,
    plan: carryGemini,
    relocation: async () => (await import('./relocate.ts')).relocation,
    kinds: [slugMarker, chatCopy],
  },
  residue: {
    // The client drops a stale entry of projects.json by itself.
    places: (root) =>
      geminiStores(root).map((path) => ({ path, except: /^(tmp|history|projects\.json|antigravity.*)$/ })),
    projectPaths: ['.gemini'],
  },
  storeVariables: (root) => folderVariables(root, ['GEMINI_CLI_HOME', 'GEMINI_CLI_TRUSTED_FOLDERS_PATH']),
  resumeCommand: (_, { id }, args) => ({ command: ['gemini', '--resume', id, ...args], env: {} }),
  recognise: {
    kindOf: (line) => (isHeader(line) ? 'transcript' : undefined),
    telltales: [['sessionId', 'projectHash']],
    document: {
      isTranscript: (start) => ONE_OBJECT.test(start),
      telltaleLines: ['"projectHash":'],
    },
  },
  skipsGitHooks: 'Gemini CLI',
  conversation: async () => (await import('./conversation.ts')).reader,
  cleanup: async () => (await import('./cleanup.ts')).cleanup,
};
