import { staleOverrides } from '../../lib/install/overrides.ts';
import type { HookPart } from './run.ts';

export const reportStaleOverrides: HookPart = ({ root, agent, event: { launchFolder } }) => {
  const lines = (launchFolder.startsWith('/') ? staleOverrides(root, launchFolder, agent) : []).map(
    ({ message, next }) => `rootbound: the MCP server ${message} For the next session, run: ${next}`,
  );
  return { notice: lines.join('\n') || undefined };
};
