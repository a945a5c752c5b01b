// For the clients that report a fork, how a transcript names the parent. It leaves the rest of the agents out.
import type { OpenFile } from '../formats/json-lines.ts';
import { parentOfFork as claude } from './claude/hooks/fork.ts';
import { parentOfFork as codex } from './codex/hooks/fork.ts';
import { parentOfFork as pi } from './pi/hooks/fork.ts';

export const forkParents = new Map<string, (transcript: OpenFile) => string | undefined>([
  ['claude', claude],
  ['codex', codex],
  ['pi', pi],
]);
