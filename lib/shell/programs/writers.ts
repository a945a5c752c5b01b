// Which of their arguments the common programs write to.
import { dirname } from 'node:path';
import { append, inFolder, kindOf, makeFolder, modify, namesIn, setAttributes } from '../invocation.ts';
import { type Program, remove, replace, write, writeText } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { byName, SOME_FILE, UNKNOWN } from '../text.ts';
import { runsUnseen } from '../unseen.ts';
import { patch } from './patches.ts';
import { type Action, writer } from './writer-row.ts';

/** `PROGRAM INPUT [OUTPUT]`. A first word that is not known may be an option, and the second then the input. */
const inputThenOutput =
  (valued: string, output: (typed: string | undefined) => string | undefined): Program =>
  (call) => {
    const options = parseOptions(call.args, { valued });
    const [input = '', typed] = options.operands;
    if (input.startsWith(UNKNOWN) || options.has('--filter --help --version')) return;
    const file = output(typed);
    if (file !== undefined && file !== '-') write(call, file);
  };

const removeFileOrTree: Action = (call, typed, options) => {
  const isTree = kindOf(call, typed, false) === 'folder';
  if (!/(^|\/)\.\.?\/?$/.test(typed) && (!isTree || options.has('-r -R --recursive'))) remove(call, typed);
};

const removeEmptyFolder: Action = (call, typed) => {
  if (kindOf(call, typed, false) === 'folder' && namesIn(call, typed).length === 0) remove(call, typed);
};

const makeFolders: Action = (call, typed, options) => {
  if (options.has('-p --parents') && kindOf(call, dirname(typed)) === 'missing' && typed.length < 512)
    makeFolders(call, dirname(typed), options);
  makeFolder(call, typed);
};

/** `sed -i` and its like write a new file over the name, so a symlink's target stays as it is. */
const rewrite: Action = (call, typed, options) => {
  const kind = kindOf(call, typed);
  if (kind !== 'missing' && kind !== 'folder')
    (options.has('--follow-symlinks') ? write : replace)(call, typed);
};

const compress: Action = (call, typed, options) => {
  if (kindOf(call, typed) === 'folder') return;
  if (!options.has('-k --keep')) remove(call, typed);
  else write(call, `${typed}${SOME_FILE}`);
};

export const sed: Program = (call) => {
  // BSD's sed takes the backup suffix as a word of its own.
  const args = call.args.filter(
    (word, at) => !(/^-[iI]$/.test(call.args[at - 1] ?? '') && /^(\.\w+)?$/.test(word)),
  );
  writer({
    valued: '-e -f -l --expression --file --line-length',
    attached: '-i -I',
    when: '-i -I --in-place',
    skipsFirst: { unless: '-e -f --expression --file' },
    operands: rewrite,
  })({ ...call, args });
};

export const awk: Program = (call) => {
  const options = parseOptions(call.args, {
    valued: '-i -f -v -F -e --include --file --assign --field-separator --source',
    ordered: true,
  });
  if (!options.values('-i --include').includes('inplace')) return;
  for (const file of options.operands.slice(options.has('-f -e --file --source') ? 0 : 1))
    rewrite(call, file, options);
};

const changeAttributes = writer({
  valued: '--reference --from',
  skipsFirst: { unless: '--reference' },
  unless: '-h',
  operands: setAttributes,
});

const chmod: Program = (call) =>
  changeAttributes({ ...call, args: call.args.map((word) => (/^-[rwxX]+$/.test(word) ? `a${word}` : word)) });

const dd: Program = (call) => {
  for (const word of call.args) if (word.startsWith('of=')) write(call, word.slice('of='.length));
};

const curl: Program = (outer) => {
  const options = parseOptions(outer.args, {
    valued: '-o --output --output-dir -H -d -X -u -A -e -F -b -c -w -m -x -T -D',
  });
  const call = inFolder(outer, options.value('--output-dir'));
  for (const file of options.values('-o --output')) if (file !== '-') write(call, file);
  const url = options.operands.find((word) => word.includes('://'));
  if (url && options.has('-O --remote-name')) write(call, url.replace(/^.*\/|[?#].*/g, ''));
};

const wget: Program = (call) => {
  const options = parseOptions(call.args, {
    valued: '-O -P -o -t -T -U --output-document --directory-prefix',
  });
  const url = options.operands.find((word) => word.includes('://'));
  const named = url && `${options.value('-P --directory-prefix') ?? '.'}/${url.replace(/^.*\//, '')}`;
  const file = options.value('-O --output-document') ?? named;
  if (file && file !== '-' && !options.has('--spider')) write(call, file);
};

const inPlaceEditor = writer({
  valued: '-e -E',
  attached: '-i -I -M -m -F -x -C -r',
  ordered: true,
  when: '-i',
  skipsFirst: { unless: '-e -E' },
  operands: rewrite,
});

export const WRITERS = byName<Program>({
  rm: writer({ operands: removeFileOrTree }),
  'unlink trash trash-put rimraf': writer({ operands: remove }),
  rmdir: writer({ operands: removeEmptyFolder }),
  mkdir: writer({ valued: '-m --mode', operands: makeFolders }),
  touch: writer({
    valued: '-d -r -t --date --reference --time',
    unless: '-c -h --no-create',
    operands: append,
  }),
  'tee sponge': writer({
    operands: (call, typed, options) => writeText(call, typed, call.scope.input, options.has('-a --append')),
  }),
  mkfifo: writer({ valued: '-m --mode', operands: write }),
  uniq: inputThenOutput('-f -s -w --skip-fields --skip-chars --check-chars', (file) => file),
  split: inputThenOutput(
    '-a -b -C -l -n -p -t --suffix-length --bytes --line-bytes --lines --number --separator --additional-suffix',
    (prefix = 'x') => prefix + SOME_FILE,
  ),
  truncate: writer({ valued: '-s -r --size --reference', operands: write }),
  shred: writer({ valued: '-n -s --iterations --size --random-source', operands: modify }),
  'chown chgrp': changeAttributes,
  'gzip gunzip bzip2 bunzip2 xz unxz': writer({
    valued: '-S -T --suffix --threads',
    unless: '-c -l -t --stdout --to-stdout --list --test',
    operands: compress,
  }),
  ed: (call) => {
    const [file] = parseOptions(call.args, { valued: '-p' }).operands;
    if (file !== undefined && /^wq?$/m.test(call.scope.input())) write(call, file);
  },
  gawk: awk,
  chmod,
  dd,
  patch,
  curl,
  wget,
  'perl ruby': (call) => {
    runsUnseen(call);
    inPlaceEditor(call);
  },
  sd: (call) => {
    const options = parseOptions(call.args, { valued: '-f -n' });
    if (!options.has('-p --preview')) for (const file of options.operands.slice(2)) modify(call, file);
  },
  'dos2unix unix2dos': writer({ unless: '-n -i --info', operands: rewrite }),
  'cc gcc g++ clang clang++ rustc pandoc iconv shuf': writer({ outputs: '-o --output' }),
  yq: writer({ when: '-i --inplace', skipsFirst: { unless: '' }, operands: modify }),
});
