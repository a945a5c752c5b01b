import { presentSession } from '../agents/present-session.ts';
import type { Root } from '../store/root.ts';
import { isPlainName } from '../system/text.ts';
import type { Committer } from './links.ts';

/** The sessions that a commit is made for. One that the environment names may have been followed by another. */
export const presentCommitters = (root: Root, named: Committer[]): Committer[] =>
  named.map(({ agent, session }) => {
    const present = presentSession(root, agent);
    return { agent, session: isPlainName(present) ? present : session };
  });
