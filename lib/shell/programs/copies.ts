// Programs that take sources and a destination.
import { basename } from 'node:path';
import { fillFolder, type Invocation, kindOf, makeFolder, mayExist, namesIn } from '../invocation.ts';
import { type Program, remove, replace, write } from '../invocation.ts';
import { type Options, parseOptions } from '../options.ts';
import { byName, UNKNOWN } from '../text.ts';

type Pair = [source: string, target: string];

const VALUED = '-t -S --target-directory --suffix --sparse --no-preserve';
const TARGET_IS_FILE = '-T --no-target-directory';

const inside = (folder: string, source: string): string => `${folder}/${basename(source)}`;

function pairsOf(call: Invocation, options: Options, followsTarget = true): Pair[] {
  const folder = options.value('-t --target-directory');
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const target = folder ?? options.operands.at(-1) ?? '';
  const isFolder =
    folder !== undefined ||
    (!options.has(TARGET_IS_FILE) &&
      (sources.length > 1 || kindOf(call, target, followsTarget) === 'folder'));
  if (target === '' || options.has('--help --version')) return [];
  const placed = (source: string): string =>
    options.has('--parents') ? `${target}/${source}` : isFolder ? inside(target, source) : target;
  return sources
    .map((source): Pair => [source, placed(source)])
    .filter(
      ([, path]) => !options.has('-n --no-clobber') || call.name === 'ln' || kindOf(call, path) !== 'file',
    );
}

/** A folder's entries are judged one by one where it is merged into another, since git may ignore them all. */
function copy(call: Invocation, [source, target]: Pair): void {
  if (kindOf(call, source) !== 'folder') return write(call, target);
  if (kindOf(call, target) !== 'folder') return fillFolder(call, target);
  for (const name of namesIn(call, source))
    (kindOf(call, `${source}/${name}`) === 'folder' ? fillFolder : write)(call, `${target}/${name}`);
}

const cp: Program = (call) => {
  const options = parseOptions(call.args, { valued: VALUED });
  for (const pair of pairsOf(call, options).filter(([source]) => mayExist(call, source))) {
    if (options.has('--remove-destination') && kindOf(call, pair[0]) !== 'folder') replace(call, pair[1]);
    else if (kindOf(call, pair[0]) !== 'folder' || options.has('-r -R -a --recursive --archive'))
      copy(call, pair);
  }
};

const mv: Program = (call) => {
  for (const [source, target] of pairsOf(call, parseOptions(call.args, { valued: VALUED }))) {
    if (!mayExist(call, source)) continue;
    const kind = kindOf(call, source, false) === 'folder' ? 'folder' : 'file';
    remove(call, source);
    replace(call, target, { kind });
  }
};

const ln: Program = (call) => {
  const given = parseOptions(call.args, { valued: VALUED });
  const linksHere = given.operands.length === 1 && !given.has('-t --target-directory');
  const options = linksHere ? { ...given, operands: [...given.operands, '.'] } : given;
  for (const [source, link] of pairsOf(call, options, !options.has('-n -h --no-dereference'))) {
    const there = kindOf(call, link, false) ?? 'missing';
    if (there === 'folder' || (there !== 'missing' && !options.has('-f --force'))) continue;
    const target = options.has('-r --relative') ? UNKNOWN : source;
    replace(call, link, options.has('-s --symbolic') ? { kind: 'link', target } : { kind: 'file' });
  }
};

const install: Program = (call) => {
  const options = parseOptions(call.args, {
    valued: `${VALUED} -m -o -g --mode --owner --group --strip-program`,
  });
  if (options.has('-d --directory')) for (const folder of options.operands) makeFolder(call, folder);
  else for (const [, target] of pairsOf(call, options)) replace(call, target);
};

/** It merges what a folder holds into the destination, and packs or unpacks an archive. */
const ditto: Program = (call) => {
  const options = parseOptions(call.args, { valued: '--arch --bom --zlibCompressionLevel' });
  const target = options.operands.at(-1) ?? '';
  for (const source of target === '-' || options.has('-h --help') ? [] : options.operands.slice(0, -1)) {
    if (options.has('-c')) write(call, target);
    else if (options.has('-x')) fillFolder(call, target);
    else if (kindOf(call, source) === 'folder' || kindOf(call, target) !== 'folder')
      copy(call, [source, target]);
    else write(call, inside(target, source));
  }
};

const isRemote = (typed: string): boolean => /^[^/]*:/.test(typed);

const RSYNC_VALUED =
  '-e -T --rsh --rsync-path --port --chmod --chown --link-dest --copy-dest --compare-dest --backup-dir --suffix ' +
  '--temp-dir --partial-dir --log-file --password-file --timeout --bwlimit --max-size --min-size --info --out-format';

const rsync: Program = (call) => {
  const filters = '-f --exclude --include --filter --exclude-from --include-from --files-from';
  const valued = call.name === 'scp' ? '-i -P -o -F -J -c -l -S' : `${filters} ${RSYNC_VALUED}`;
  const options = parseOptions(call.args, { valued });
  const target = options.operands.at(-1) ?? '';
  if (options.has('-n --dry-run --list-only') || isRemote(target)) return;
  for (const source of options.operands.slice(0, -1)) {
    const isFolder = kindOf(call, source) === 'folder';
    const goesInside = isFolder || target.endsWith('/') || kindOf(call, target) === 'folder';
    const path = goesInside && !source.endsWith('/') ? inside(target, source) : target;
    if (options.has('--delete') && isFolder && !options.has(filters)) {
      const kept = new Set(namesIn(call, source));
      for (const name of namesIn(call, path)) if (!kept.has(name)) remove(call, `${path}/${name}`);
    }
    if (source.endsWith('/') && !isFolder) fillFolder(call, path);
    else copy(call, [source, path]);
    if (options.has('--remove-source-files') && !isRemote(source)) remove(call, source);
  }
};

export const COPIERS = byName<Program>({ cp, mv, ln, install, ditto, 'rsync scp': rsync });
