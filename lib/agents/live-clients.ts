// How each agent tells its running clients, for a hook that usually finds none. index.ts would bring every agent whole.
import { liveClaudeSessions } from './claude/sessions/live.ts';
import { liveCodex } from './codex/sessions/live.ts';
import type { SessionsPart } from './contract/sessions.ts';
import { liveGemini } from './gemini/sessions/live.ts';
import { liveOpencode } from './opencode/sessions/live.ts';
import { livePi } from './pi/sessions/live.ts';

export const liveFinders: readonly NonNullable<SessionsPart['live']>[] = [
  liveClaudeSessions,
  livePi,
  liveCodex,
  liveGemini,
  liveOpencode,
];
