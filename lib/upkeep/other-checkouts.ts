import { findOutermostCheckout } from '../checkout/checkout.ts';
import { listCheckouts } from '../checkout/project.ts';
import { borrowedInProject } from '../guard/borrowed/find.ts';
import { pruneStashNotes } from '../guard/owner/stash-makers.ts';
import type { Finding, Upkeep } from './types.ts';

export const otherCheckoutsUpkeep: Upkeep = {
  status({ root, project, cwd }) {
    const checkouts = project.kind === 'repository' ? listCheckouts(project) : [];
    return [...borrowedInProject(root, checkouts, findOutermostCheckout(cwd)?.path).values()]
      .flat()
      .map(({ message, next }): Finding => ({ topic: 'borrowed code', level: 'note', message, next }));
  },
  prune: ({ root, dryRun, olderThanMs }) => [
    { what: 'stash record', count: pruneStashNotes(root, dryRun, olderThanMs) },
  ],
};
