import { describeTime, shortSession } from '../../saves/describe.ts';
import { savedAround } from '../../saves/history.ts';
import { type ListedPoint, listPoints } from '../../saves/list.ts';
import { commandToFind } from '../../saves/restoring/elsewhere.ts';
import { findTarget, type TypedPath } from '../../saves/restoring/request.ts';
import { type Store, withStore } from '../../saves/store.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';
import { type Column, printTable } from '../table.ts';

const LAYOUT: Column[] = [
  { title: 'ID' },
  { title: 'TIME' },
  { title: 'CHECKOUT', cut: 'start' },
  { title: 'SAVED', cut: 'end' },
  { title: 'SESSION', cut: 'end' },
  { title: 'FILES' },
];

async function gather(store: Store, cwd: string, named: TypedPath | undefined): Promise<ListedPoint[]> {
  const target = named && (await findTarget(store, cwd, named));
  if (named) return target ? listPoints(store, target.history, target.inner) : [];
  const points: ListedPoint[][] = [];
  for (const saved of await savedAround(store, cwd)) points.push(await listPoints(store, saved));
  return points
    .flat()
    .sort((one, other) => other.time.localeCompare(one.time) || Number(other.id) - Number(one.id));
}

const rowOf = ({
  id,
  time,
  place,
  removed,
  before,
  agent,
  session,
  files,
  discarded,
}: ListedPoint): string[] => [
  id,
  describeTime(Date.parse(time)),
  removed ? `${place} (removed)` : place,
  before,
  [agent ?? [], session ? shortSession(session) : []].flat().join(' '),
  discarded.length > 0 ? `${files.length}, ${discarded.length} discarded` : String(files.length),
];

export const command = defineCommand({
  usage: 'saves [path]',
  summary: 'List save points',
  examples: [
    ['saves', "List this project's save points, newest first"],
    ['saves src/app.ts', 'List the saved versions of one file'],
  ],
  options: (yargs) =>
    yargs
      .positional('path', { type: 'string', describe: 'A file, a folder or a worktree' })
      .option('json', jsonOption),
  async run({ path, json }, context) {
    const { root, cwd } = context;
    const typed = path ?? context.rest[0];
    const named = typed === undefined ? undefined : { typed, path: context.path(typed) };
    const points = (await withStore(root, (store) => gather(store, cwd, named))) ?? [];
    if (json) return printJson(points);
    if (points.length === 0)
      return print(named ? `No save point has ${named.path}.` : `${cwd} has no save points.`);
    printTable(LAYOUT, points.map(rowOf));
    for (const { id, checkout, removed, dropped } of points) {
      for (const one of dropped) {
        const what = one.kind === 'stash' ? `the stash entry "${one.name}"` : `the branch ${one.name}`;
        print(`${id} recorded ${what}. While git has it:\n  ${commandToFind(removed ? cwd : checkout, one)}`);
      }
    }
  },
});
