import { savedCheckouts } from '../saves/history.ts';
import { pruneMarks } from '../saves/marks.ts';
import { describeOmission, failuresIn, omissionsOf } from '../saves/omissions.ts';
import { bytesOf, pruneStore } from '../saves/prune.ts';
import { allRows, groupRows } from '../saves/checkouts.ts';
import { type Store, storeFile, storeSize, withStore } from '../saves/store.ts';
import { listCheckouts } from '../checkout/project.ts';
import { readConfig } from '../store/config.ts';
import { describeSize } from '../system/limits.ts';
import { plural } from '../system/text.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'save points';
const MOST_OMISSIONS = 10;

const note = (message: string): Finding => ({ topic, level: 'note', message });

const NONE_YET: Finding = { topic, level: 'ok', message: `None yet, taking ${describeSize(0)}` };

async function describeStore(store: Store, { root, project, all }: StatusRequest): Promise<Finding[]> {
  const own = project.kind === 'repository' ? await savedCheckouts(store, project) : [];
  const ids = own.flatMap(({ rows }) => rows.map(({ id }) => id));
  const count = store.number(
    'SELECT count(*) FROM points WHERE checkout IN (SELECT value FROM json_each(?))',
    JSON.stringify(ids),
  );
  const message = `${plural(count, 'save point')} of this project, with ${describeSize(bytesOf(store, ids))}; all take ${describeSize(storeSize(root))} in ${storeFile(root)}`;
  const omitted = (all ? groupRows(allRows(store), undefined) : own).flatMap(({ path, rows }) =>
    rows
      .flatMap(({ id }) => omissionsOf(store, id))
      .map((omission) => `Not saved in ${path}: ${describeOmission(omission)}.`),
  );
  const more =
    omitted.length > MOST_OMISSIONS ? [`${omitted.length - MOST_OMISSIONS} more were not saved.`] : [];
  return [{ topic, level: 'ok', message }, ...[...omitted.slice(0, MOST_OMISSIONS), ...more].map(note)];
}

export const savesUpkeep: Upkeep = {
  async status(request) {
    const { root, cwd, project, all } = request;
    const { saves, sources } = readConfig(root, cwd);
    const tops = project.kind === 'repository' ? listCheckouts(project).map(({ path }) => path) : [];
    return [
      ...(saves.enabled
        ? []
        : [note(`None are made here: "saves.enabled" is false in ${sources['saves.enabled']}.`)]),
      ...((await withStore(root, (store) => describeStore(store, request))) ?? [NONE_YET]),
      ...failuresIn(root, all ? undefined : tops).map(note),
    ];
  },
  async prune({ root, dryRun, olderThanMs }) {
    if (!dryRun) pruneMarks(root);
    const count = await withStore(root, (store) =>
      store[dryRun ? 'rehearse' : 'change'](() => pruneStore(store, olderThanMs)),
    );
    return [{ what: 'save point', count: count ?? 0 }];
  },
};
