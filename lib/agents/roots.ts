// Kept apart from the list of agents, so that no hook loads it.
export { agentCommsRoot as foreignRoot } from './agent-comms/root.ts';
