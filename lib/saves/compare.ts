// What a command has done to the checkouts that were saved before it.
import { join } from 'node:path';
import { checkoutAt } from '../checkout/checkout.ts';
import { readingAt } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { filesBetween, stashedBlobs } from './committed.ts';
import { shortCommand } from './describe.ts';
import { findLosses } from './discarded.ts';
import { digestOf, modeOf, presentFile, stampOf, statsOf } from './files.ts';
import { type History, isHeldBy, locate, readHistory, type SavedFile, savedAround } from './history.ts';
import { attemptSave } from './making/attempt.ts';
import type { Occasion } from './making/save.ts';
import { readMakers, sessionName } from './marks.ts';
import { listed } from './names.ts';
import { commandFor } from './restoring/report.ts';
import { type Point, type Store, type Version, withStore } from './store.ts';

export interface Watched {
  checkout: string;
  /** The save point before the command. */
  point: number;
  /** It is not the caller's, so any change is news. */
  isElsewhere: boolean;
  /** The stash entries that the command may drop. */
  stashes: string[];
}

type Caller = Omit<Occasion, 'moment'>;

const PATIENCE_MS = 30_000;

/** Ignored folders that a build makes again. They are saved like any other, but their loss is no news. */
const BUILD_FOLDER =
  /(^|\/)(node_modules|dist|build|out|target|coverage|__pycache__|\.?venv|\.(next|nuxt|turbo|tox|gradle|\w*cache))\/|\.(py[co]|o|class|tsbuildinfo|log)$/;

const isWork = ({ kind, path }: Version): boolean =>
  kind === 'tracked' || kind === 'untracked' || !BUILD_FOLDER.test(path);

function isUntouched(top: string, { path, stamp, content, mode, staged, threat }: Version): boolean {
  if (staged) return threat === null;
  const stats = statsOf(join(top, path));
  if (stats && stampOf(stats) === stamp) return true;
  const now = presentFile(join(top, path));
  return now?.bytes !== undefined && modeOf(now.stats) === mode && digestOf(now.bytes) === content;
}

/** Most commands leave all as it was, and that is found out without git. */
function hasTouched(store: Store, { checkout, point }: Watched, session: string): boolean {
  const held = `checkout = (SELECT checkout FROM points WHERE id = ?1) AND first <= ?1 AND coalesce(until, 1e18) > ?1`;
  const sql = `SELECT * FROM versions WHERE ${held} AND content IS NOT NULL AND (threat IS NOT NULL OR maker IS NOT ?2)`;
  if (!store.all<Version>(sql, point, session).every((version) => isUntouched(checkout, version)))
    return true;
  store.run(
    `UPDATE versions SET threat = NULL WHERE ${held} AND until IS NULL AND threat IS NOT NULL`,
    point,
  );
  return false;
}

async function describeChanges(
  root: Root,
  { files, deletions, checkout }: History,
  before: Point,
  after: Point | undefined,
): Promise<string[]> {
  if (!checkout) return ['it was removed'];
  if (!after) return [];
  const uncommitted = [...files, ...deletions].filter(
    (version) => version.kind !== 'enclosed' && isHeldBy(before, version) !== isHeldBy(after, version),
  );
  const committed =
    before.head && after.head
      ? await filesBetween(readingAt(root, checkout.path), before.head, after.head)
      : [];
  const changed = [...uncommitted.map(({ path }) => path), ...(committed ?? [])];
  const hasMoved = before.head !== after.head || before.branch !== after.branch;
  return [
    ...(changed.length > 0 ? [listed([...new Set(changed)].sort())] : []),
    ...(hasMoved
      ? [`its HEAD, which was at ${before.branch ?? 'no branch'} ${before.head?.slice(0, 8) ?? ''}`.trim()]
      : []),
  ];
}

async function compare(store: Store, watched: Watched, caller: Caller): Promise<string[]> {
  const { root } = store;
  const { checkout: top, isElsewhere, stashes } = watched;
  const session = sessionName(caller.session);
  if (!isElsewhere && stashes.length === 0 && !hasTouched(store, watched, session)) return [];
  const checkout = checkoutAt(top);
  const request = {
    ...caller,
    moment: 'after' as const,
    makers: readMakers(root, session),
    patienceMs: PATIENCE_MS,
  };
  const { saved: after } = checkout ? await attemptSave(root, { ...request, checkout }) : {};
  const { saved } = locate(await savedAround(store, top), top) ?? {};
  const history = saved && readHistory(store, saved);
  const [before, now] = [watched.point, after?.point].map((id) =>
    history?.points.find((point) => point.id === id),
  );
  if (!history || !before) return [];
  const stashed = new Set<string | null>(checkout && (await stashedBlobs(readingAt(root, top), stashes)));
  // A worktree's ignored files are mostly copies of main's.
  const isNews = (file: SavedFile): boolean =>
    (isHeldBy(before, file) || stashed.has(file.blob)) &&
    (isElsewhere ||
      (file.maker !== session &&
        (checkout ? isWork(file) : file.kind === 'tracked' || file.kind === 'untracked')));
  const losses = [...(await findLosses(store, history, isNews))];
  const pathsOf = (kind: string): string[] =>
    losses
      .flatMap(([file, loss]) =>
        loss === kind && (loss === 'discarded' || isHeldBy(before, file)) ? file.path : [],
      )
      .sort();
  const [discarded, replaced] = [pathsOf('discarded'), pathsOf('replaced')];
  const command = `\`${shortCommand(caller.detail ?? '')}\``;
  const changes = isElsewhere ? await describeChanges(root, history, before, now) : [];
  const restoreAll = checkout ? suggest(root, 'restore', '-C', top) : suggest(root, 'restore', top);
  const lost = (verb: string, paths: string[], way: string): string[] =>
    paths.length === 0
      ? []
      : [
          `${command} ${verb} uncommitted work in ${top}${isElsewhere ? '' : ' that this session did not make'}: ${listed(paths)}. It was saved first. If that was not meant, \`rootbound restore\` brings it back:\n  ${way}`,
        ];
  const lines = [
    ...lost('discarded', discarded, restoreAll),
    ...lost('overwrote', replaced, commandFor(root, top, replaced, '--from', String(before.id))),
  ];
  if (changes.length === 0) return lines;
  const way = ` Its uncommitted work from before is save point ${before.id}, for \`rootbound restore --from ${before.id}\`.`;
  const hadWork = history.files.some((file) => isHeldBy(before, file));
  const none = ' It had no uncommitted work, so `rootbound restore` has nothing to bring back.';
  return [
    `Another checkout, ${top}, changed while ${command} ran: ${changes.join('; ')}.${lines.length > 0 ? '' : hadWork ? way : none}`,
    ...lines,
  ];
}

/** What the model and the user are to be told, if anything. */
export const compareCheckouts = (root: Root, all: Watched[], caller: Caller): Promise<string | undefined> =>
  withStore(root, async (store) => {
    const lines: string[] = [];
    for (const watched of all) lines.push(...(await compare(store, watched, caller)));
    return lines.map((line) => `rootbound: ${line}`).join('\n') || undefined;
  });
