import { bringSessionsHome } from '../carry/automatic.ts';
import { finishingCommand } from '../carry/engine.ts';
import {
  concerns,
  deleteJournal,
  isUnfinished,
  type Journal,
  readJournals,
  leftoversOf,
} from '../carry/journal.ts';
import { pruneStaging } from '../carry/staging-folder.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { allSessions } from '../sessions/find.ts';
import { strandedSessions } from '../sessions/stranded.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const JOURNAL_LIFE_MS = 30 * 24 * 3_600_000;

const topic = 'carries';

function unfinishedFinding({ root, cwd, project, all }: StatusRequest, journal: Journal): Finding {
  const isHere =
    all ||
    journal.subjects.includes(root.path) ||
    [cwd, project.path].some((folder) => concerns(journal, folder));
  const what = journal.state === 'undoing' ? 'The undo of a carry' : 'A carry';
  return {
    topic,
    level: isHere ? 'problem' : 'note',
    message: `${what} is unfinished: ${journal.title}. If it cannot be finished, \`rootbound carry --abandon\` gives it up.`,
    next: finishingCommand(root, journal),
  };
}

export const carriesUpkeep: Upkeep = {
  status(request) {
    const unreadable: Finding[] = [];
    const journals = readJournals(request.root, (message, file) =>
      unreadable.push({
        topic,
        level: 'problem',
        message: `${message} You can set it aside.`,
        next: shellCommand(['mv', file, `${file}.unreadable`]),
      }),
    );
    const leftovers = [...new Set(journals.flatMap(leftoversOf))].map((path): Finding => ({
      topic,
      level: 'note',
      message: `A carry has left ${path}, which may hold files that are nowhere else. Look through it, then delete it.`,
      next: shellCommand(['ls', '-lAR', path]),
    }));
    return [
      ...unreadable,
      ...journals.filter(isUnfinished).map((journal) => unfinishedFinding(request, journal)),
      ...leftovers,
    ];
  },
  prune({ root, dryRun, olderThanMs = JOURNAL_LIFE_MS }) {
    // Only its journal lets `status` name what a carry has left.
    const old = readJournals(root, () => {}).filter(
      (journal) =>
        !isUnfinished(journal) &&
        journal.startedMs < Date.now() - olderThanMs &&
        leftoversOf(journal).length === 0,
    );
    if (!dryRun) {
      old.forEach(deleteJournal);
      pruneStaging(root);
    }
    return [{ what: 'journal', count: old.length }];
  },
};

/** The registered repositories, and those that some stranded session leads to. */
function repositoriesToVisit(root: Root): Set<string> {
  const leads = strandedSessions(allSessions(root)).flatMap(({ path, sessions }) => [
    path,
    ...sessions.flatMap(({ worktree }) => worktree?.enteredFrom ?? []),
  ]);
  const folders =
    leads.length === 0 ? [] : [...leads, ...readRegistry(root).projects.map(({ path }) => path)];
  return new Set(
    folders
      .flatMap((folder) => findOutermostCheckout(folder) ?? [])
      .map((checkout) => repositoryOf(checkout).path),
  );
}

export const removedWorktreesUpkeep: Upkeep = {
  async prune({ root, dryRun }) {
    let count = 0;
    const failures = new Set<string>();
    for (const folder of repositoriesToVisit(root)) {
      try {
        count += await bringSessionsHome(root, folder, { dryRun, warn: (text) => failures.add(text) });
      } catch (error) {
        failures.add(describeError(error));
      }
    }
    if (failures.size > 0) throw new Refusal([...failures].join('\n'));
    return [{ what: 'stranded session', count, carried: true }];
  },
};
