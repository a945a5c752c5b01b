// The pieces of agents that hooks need on every call. index.ts would bring every agent whole into their bundles.
import { codec as claudeCodec } from './claude/hooks/codec.ts';
import { commandLog as claudeLog } from './claude/hooks/command-log.ts';
import type { CommandLog, HookCodec } from './hooks.ts';

/** The first serves a hook that is started without `--agent=NAME`. */
export const hookCodecs: readonly [HookCodec, ...HookCodec[]] = [claudeCodec];

export const commandLogs: readonly CommandLog[] = [claudeLog];
