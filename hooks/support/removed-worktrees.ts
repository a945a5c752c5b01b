import { bringSessionsHome } from '../../lib/carry/automatic.ts';
import { isFolder } from '../../lib/system/files.ts';
import { plural } from '../../lib/system/text.ts';
import type { HookPart } from './run.ts';

export const carryRemovedWorktrees: HookPart = async ({ root, event }) => {
  // A session that ends in a removed worktree has only its launch folder left.
  const folder = [event.launchFolder, event.cwd].find((path) => path.startsWith('/') && isFolder(path));
  const lines: string[] = [];
  const count =
    folder &&
    (await bringSessionsHome(root, folder, {
      busy: [event.caller.sessionId],
      warn: (text) => lines.push(text),
    }));
  if (count) lines.push(`${plural(count, 'session')} of removed worktrees came home to the main checkout.`);
  return { notice: lines.map((line) => `rootbound: ${line}`).join('\n') || undefined };
};
