// The pieces of agents that hooks need on every call. index.ts would bring every agent whole into their bundles.
import { commandLog as claudeLog } from './claude/hooks/command-log.ts';
import { codec as codexCodec } from './codex/hooks/codec.ts';
import { commandLog as codexLog } from './codex/hooks/command-log.ts';
import { defaultCodec } from './default-codec.ts';
import { codec as geminiCodec } from './gemini/hooks/codec.ts';
import { commandLog as geminiLog } from './gemini/hooks/command-log.ts';
import type { CommandLog, HookCodec } from './contract/hooks.ts';
import { codec as opencodeCodec } from './opencode/hooks/codec.ts';
import { codec as piCodec } from './pi/hooks/codec.ts';

export const hookCodecs: readonly [HookCodec, ...HookCodec[]] = [
  defaultCodec,
  piCodec,
  codexCodec,
  geminiCodec,
  opencodeCodec,
];

export const commandLogs: readonly CommandLog[] = [claudeLog, codexLog, geminiLog];
