import { Refusal } from '../system/refusal.ts';
import { agentComms } from './agent-comms/index.ts';
import type { Agent } from './contract/agent.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';

export const agents: readonly Agent[] = [claude, pi, codex, gemini, opencode, agentComms];

export function agentNamed(name: string): Agent {
  const agent = agents.find((known) => known.name === name);
  if (!agent)
    throw new Refusal(
      `"${name}" is not a known agent. Choose from ${agents.map((known) => known.name).join(', ')}.`,
    );
  return agent;
}

/** The agents with these names, or all of them. */
export const selectAgents = (names: readonly string[] | undefined): readonly Agent[] =>
  names === undefined ? agents : [...new Set(names)].map(agentNamed);
