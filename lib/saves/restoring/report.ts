// What a restore has done, in words.
import { join } from 'node:path';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { plural } from '../../system/text.ts';
import { describePoint, describeTime } from '../describe.ts';
import { listed, onDisk, shownPath } from '../names.ts';
import type { Restored } from './restore.ts';

const MOST_LINES = 20;
const MOST_WORDS = 10;

/** A command for some files. If they are many, or cannot be typed, it names the whole checkout. */
export function commandFor(root: Root, top: string, paths: string[], ...options: string[]): string {
  const isTypable =
    paths.length <= MOST_WORDS && paths.every((path) => onDisk(path) === path && !/\p{Cc}/u.test(path));
  return suggest(root, 'restore', ...options, ...(isTypable ? paths.map((path) => join(top, path)) : [top]));
}

function describeFiles({ checkout, folder, files }: Restored, dryRun: boolean): string[] {
  const points = [...new Set(files.map(({ point }) => point))].sort((one, other) => other.id - one.id);
  return points.flatMap((point) => {
    const paths = files.filter((one) => one.point === point).map(({ file }) => `  ${shownPath(file.path)}`);
    const shown = dryRun ? paths : paths.slice(0, MOST_LINES);
    const where = folder === checkout ? '' : ` to ${folder}`;
    return [
      `${dryRun ? 'Would restore' : 'Restored'} ${plural(paths.length, 'file')}${where} from ${describePoint(point)}.`,
      ...shown,
      ...(shown.length < paths.length ? [`  and ${paths.length - shown.length} more`] : []),
    ];
  });
}

function describeWayBack(root: Root, { checkout, files, before, remade }: Restored): string[] {
  if (before === undefined || remade !== undefined || files.length === 0) return [];
  const overwritten = files.filter(({ overwrites }) => overwrites).map(({ file }) => file.path);
  if (overwritten.length === 0)
    return [
      `Nothing was overwritten, so to go back, delete what was restored. The state before is save point ${before}.`,
    ];
  const rest = overwritten.length < files.length ? ' (files that were missing stay)' : '';
  return [`To go back${rest}:`, `  ${commandFor(root, checkout, overwritten, '--from', String(before))}`];
}

export function describeRestored(root: Root, restored: Restored, dryRun: boolean): string[] {
  const { checkout, remade, files, left, newer, older, stagedApart } = restored;
  const lines =
    remade === undefined
      ? []
      : [`${dryRun ? 'Would make' : 'Made'} the worktree ${checkout} again, ${remade}.`];
  lines.push(
    ...describeFiles(restored, dryRun),
    ...left.map(({ path, reason }) => `Left ${shownPath(path)}: ${reason}.`),
  );
  for (const point of new Set(newer.map(({ last }) => last))) {
    const paths = newer.filter(({ last }) => last === point).map(({ path }) => path);
    lines.push(
      `Left ${listed(paths)}, which ${paths.length === 1 ? 'has' : 'have'} newer uncommitted changes. To take what was saved at ${describeTime(point.time)}:`,
      `  ${commandFor(root, checkout, paths, '--from', String(point.id))}`,
    );
  }
  const [staged] = stagedApart;
  if (staged) {
    const paths = stagedApart.map(({ path }) => path);
    lines.push(
      `The index held other content for ${listed(paths)}. To take that:`,
      `  ${commandFor(root, checkout, paths, '--staged')}`,
    );
  }
  lines.push(...describeWayBack(root, restored));
  if (older.length > 0 && (files.length > 0 || remade !== undefined)) {
    lines.push(
      `Older save points have ${plural(older.length, 'more discarded file')}: ${listed(older.map(({ path }) => path))}. To go on${dryRun ? ' after that' : ''}:`,
      `  ${suggest(root, 'restore', '-C', checkout)}`,
    );
  }
  return lines;
}
