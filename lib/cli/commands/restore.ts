import { findOutermostCheckout } from '../../checkout/checkout.ts';
import { savedAround } from '../../saves/history.ts';
import { shownPath } from '../../saves/names.ts';
import { describeDropped, describeOthers } from '../../saves/restoring/elsewhere.ts';
import { describeRestored } from '../../saves/restoring/report.ts';
import { readWishes } from '../../saves/restoring/request.ts';
import { restore, type Restored } from '../../saves/restoring/restore.ts';
import { withStore } from '../../saves/store.ts';
import { exists, isFolder, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';

const asJson = ({ checkout, folder, remade, files, left, newer, older, before }: Restored): object => ({
  checkout,
  folder,
  remade: remade !== undefined,
  restored: files.map(({ file, point, overwrites }) => ({
    path: shownPath(file.path),
    from: String(point.id),
    overwrites,
  })),
  left: [...left, ...newer.map(({ path }) => ({ path, reason: 'it has newer uncommitted changes' }))].map(
    ({ path, reason }) => ({ path: shownPath(path), reason }),
  ),
  older: older.map(({ path }) => shownPath(path)),
  before: before === undefined ? null : String(before),
});

export const command = defineCommand({
  usage: 'restore [paths..]',
  summary: 'Bring back discarded work',
  examples: [
    ['restore', 'Bring back the uncommitted files that this checkout lost last'],
    ['restore .env', 'Take the newest saved version that differs from the file'],
    ['restore .claude/worktrees/fix', 'Make a removed worktree again, with its files'],
    ['restore --from 12 --to /tmp/old', 'Write all of a save point to another folder'],
  ],
  options: (yargs) =>
    yargs
      .positional('paths', { type: 'string', array: true, describe: 'Files, folders or removed worktrees' })
      .options({
        from: { type: 'string', requiresArg: true, describe: 'A save point, by its id in `saves`' },
        to: { type: 'string', requiresArg: true, describe: 'Write into this folder' },
        staged: { type: 'boolean', describe: 'Take what the index held' },
        'dry-run': { type: 'boolean', describe: 'Only show' },
        json: jsonOption,
      }),
  async run({ paths = [], from, to: typedTo, staged, dryRun = false, json }, context) {
    const { root, cwd } = context;
    if (Array.isArray(from) || Array.isArray(typedTo))
      throw new UsageError('Give --from and --to only once.');
    const typedPaths = [...paths, ...context.rest].map((typed) => ({ typed, path: context.path(typed) }));
    const isPlain = typedPaths.length === 0 && from === undefined;
    if (staged && isPlain) throw new UsageError('--staged needs a path, or --from.');
    const to = typedTo === undefined ? undefined : realPath(context.path(typedTo));
    if (to !== undefined && exists(to) && !isFolder(to))
      throw new Refusal(`--to names ${to}, which is not a folder.`);
    const [results, hints] = [[] as Restored[], [] as string[]];
    const hasStore = await withStore(root, async (store) => {
      const wishes = await readWishes(store, cwd, typedPaths, from);
      for (const wish of wishes) results.push(await restore(store, { ...wish, to, staged, dryRun }));
      if (!isPlain || json || results.some(({ files }) => files.length > 0)) return true;
      const others = (await savedAround(store, cwd)).filter(({ path }) => path !== wishes[0]?.history.path);
      for (const { history } of wishes) hints.push(...(await describeDropped(store, history)));
      hints.push(...(await describeOthers(store, others)));
      return true;
    });
    if (!hasStore && !isPlain)
      throw new Refusal(`Nothing to restore: there are no save points in ${root.path}.`);
    if (results.length === 0 && !findOutermostCheckout(cwd))
      throw new Refusal(`Nothing to restore: ${cwd} is in no git checkout, and only those have save points.`);
    for (const warning of results.flatMap(({ warnings }) => warnings)) printWarning(warning);
    const isNothing = results.every(({ files, remade }) => files.length === 0 && remade === undefined);
    const hasLeft = results.some(({ left }) => left.length > 0);
    if (json) {
      printJson(results.map(asJson));
    } else {
      const why = isPlain
        ? 'no saved file of this checkout is discarded'
        : 'no saved version differs from what is there';
      const isExplained = hasLeft || results.some(({ newer }) => newer.length > 0);
      if (isNothing) print(isExplained ? 'Nothing was restored.' : `Nothing to restore: ${why}.`);
      for (const line of [...results.flatMap((one) => describeRestored(root, one, dryRun)), ...hints])
        print(line);
    }
    return hasLeft ? 1 : 0;
  },
});
