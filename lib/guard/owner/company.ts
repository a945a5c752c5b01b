// A session that is alone is spared the loading of every agent.
import { liveFinders } from '../../agents/live-clients.ts';
import { listWorktrees } from '../../checkout/pointers.ts';
import type { OwnedCall } from './call.ts';

/** Whether another client is running anywhere, or a subagent may be: its worktree is locked while it does. */
export const mayHaveCompany = ({ root, caller, member }: OwnedCall): boolean =>
  liveFinders.some((live) => live(root, []).some(({ id }) => id === undefined || id !== caller?.sessionId)) ||
  listWorktrees(member.commonDir).some(({ locked }) => locked);
