// Programs that pack and unpack archives.
import { fillFolder, inFolder, type Program, remove, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { byName } from '../text.ts';

const TAR_VALUED =
  '-f -C -T -X -I -b -g -H -N --file --directory --files-from --exclude --exclude-from --strip-components ' +
  '--transform --xform --use-compress-program --listed-incremental --format --newer --owner --group --mode ' +
  '--mtime --sort --warning';

const tar: Program = (call) => {
  const [first = '', ...rest] = call.args;
  // In `tar xzf FILE` the letters need no dash, and `f` need not come last.
  const args = /^[A-Za-z]+$/.test(first) ? [`-${first.replace(/f(.*)/, '$1f')}`, ...rest] : call.args;
  const options = parseOptions(args, { valued: TAR_VALUED });
  const archive = options.value('-f --file') ?? '-';
  if (options.has('-c -r -u --create --append --update --delete') && archive !== '-') write(call, archive);
  // `-C` holds only for the members after it, so with one between them only the first is followed.
  const folders = parseOptions(args, { valued: TAR_VALUED, ordered: true }).values('-C --directory');
  const movesOn = options.values('-C --directory').length > folders.length;
  const named = movesOn ? options.operands.slice(0, 1) : options.operands;
  const there = folders.reduce((site, folder) => inFolder(site, folder), call);
  if (options.has('--remove-files')) for (const member of named) remove(there, member);
  if (!options.has('-x --extract --get') || options.has('-O --to-stdout --to-command')) return;
  const members = options.has('--strip-components --transform --xform') ? [] : named;
  if (members.length === 0) fillFolder(there, '.');
  for (const member of members) fillFolder(there, member);
};

const unzip: Program = (call) => {
  const options = parseOptions(call.args, { valued: '-d -P' });
  if (options.operands.length > 0 && !options.has('-l -t -p -c -v -z -Z'))
    fillFolder(call, options.value('-d') ?? '.');
};

const zip: Program = (call) => {
  const options = parseOptions(call.args, { valued: '-b -n -t -P -x -i' });
  const [archive = '-'] = options.operands;
  if (archive !== '-' && !call.args.includes('-sf'))
    write(call, /\.\w+$/.test(archive) ? archive : `${archive}.zip`);
};

export const ARCHIVERS = byName<Program>({ 'tar gtar bsdtar': tar, unzip, zip });
