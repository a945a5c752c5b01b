import { rmSync } from 'node:fs';
import { bringSessionsHome } from '../carry/automatic.ts';
import { finishingCommand } from '../carry/engine.ts';
import { isUnfinished, readJournals } from '../carry/journal.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { repositoryOf } from '../checkout/project.ts';
import { allSessions } from '../sessions/find.ts';
import { strandedSessions } from '../sessions/stranded.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import type { Finding, Upkeep } from './types.ts';

const JOURNAL_LIFE_MS = 30 * 24 * 3_600_000;

const topic = 'carries';

export const carriesUpkeep: Upkeep = {
  status({ root }) {
    const findings: Finding[] = [];
    const journals = readJournals(root, (message) => findings.push({ topic, level: 'problem', message }));
    for (const journal of journals.filter(isUnfinished)) {
      const message = `${journal.state === 'undoing' ? 'The undo of a carry' : 'A carry'} is unfinished: ${journal.title}.`;
      findings.push({ topic, level: 'problem', message, next: finishingCommand(root, journal) });
    }
    return findings;
  },
  prune({ root, dryRun, olderThanMs = JOURNAL_LIFE_MS }) {
    const old = readJournals(root, () => {}).filter(
      (journal) => !isUnfinished(journal) && journal.startedMs < Date.now() - olderThanMs,
    );
    if (!dryRun) for (const { file } of old) rmSync(file, { force: true });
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
