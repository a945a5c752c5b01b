// Which of their arguments the common programs write to.
import { dirname } from 'node:path';
import { inFolder, type Invocation, kindOf, makeFolder, modify, namesIn } from '../invocation.ts';
import { type Program, remove, replace, write, writeText } from '../invocation.ts';
import { type Options, type OptionSyntax, parseOptions } from '../options.ts';
import { byName, entryOf, isKnown, SOME_FILE } from '../text.ts';

type Action = (call: Invocation, typed: string, options: Options) => void;

interface Writer extends OptionSyntax {
  /** What it does to each operand. */
  operands?: Action;
  /** It does not write to its first operand, unless one of these options is given. */
  skipsFirst?: { unless: string };
  /** The operand that it takes when it is given none. */
  byDefault?: string;
  /** It leaves its operands alone unless one of these options is given. */
  when?: string;
  /** With one of these it writes nothing. */
  unless?: string;
  /** Options whose value is a file that it writes. */
  outputs?: string;
  /** The option that names the folder to work in. */
  folder?: string;
}

const writer =
  (spec: Writer): Program =>
  (outer) => {
    const { valued = '', outputs = '', folder = '', unless = '', skipsFirst, when, byDefault } = spec;
    const options = parseOptions(outer.args, { ...spec, valued: `${valued} ${outputs} ${folder}` });
    if (options.has(`${unless} --help --version`)) return;
    const call = inFolder(outer, options.value(folder));
    for (const output of options.values(outputs)) if (output !== '-') write(call, output);
    if (when !== undefined && !options.has(when)) return;
    const files = options.operands.slice(skipsFirst && !options.has(skipsFirst.unless) ? 1 : 0);
    for (const file of files.length === 0 && byDefault ? [byDefault] : files)
      if (file !== '-') spec.operands?.(call, file, options);
  };

const subcommands =
  (table: Record<string, Writer>): Program =>
  (call) => {
    const spec = entryOf(byName(table), call.args[0] ?? '');
    if (spec) writer(spec)({ ...call, args: call.args.slice(1) });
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

/** A formatter expands a quoted pattern, or Go's `./...`, by itself. */
const format: Action = (call, typed) => {
  const pattern = /[^/]*([*{]|\.\.\.$)/.exec(typed);
  modify(call, pattern && isKnown(typed) ? typed.slice(0, pattern.index) || '.' : typed);
};

const compress: Action = (call, typed, options) => {
  if (kindOf(call, typed) === 'folder') return;
  if (!options.has('-k --keep')) remove(call, typed);
  else write(call, `${typed}${SOME_FILE}`);
};

export const sed: Program = (call) => {
  // BSD's sed takes the backup suffix as a word of its own.
  const args = call.args.filter((word, at) => !(call.args[at - 1] === '-i' && /^(\.\w+)?$/.test(word)));
  writer({
    valued: '-e -f -l --expression --file',
    attached: '-i',
    when: '-i --in-place',
    skipsFirst: { unless: '-e -f --expression --file' },
    operands: rewrite,
  })({ ...call, args });
};

export const awk: Program = (call) => {
  const options = parseOptions(call.args, { valued: '-i -f -v -F -e --include', ordered: true });
  if (!options.values('-i --include').includes('inplace')) return;
  for (const file of options.operands.slice(options.has('-f -e') ? 0 : 1)) rewrite(call, file, options);
};

const chmod: Program = (call) => {
  const args = call.args.map((word) => (/^-[rwxX]+$/.test(word) ? `a${word}` : word));
  writer({ skipsFirst: { unless: '--reference' }, unless: '-h', operands: modify })({ ...call, args });
};

const dd: Program = (call) => {
  for (const word of call.args) if (word.startsWith('of=')) write(call, word.slice('of='.length));
};

const patch: Program = (outer) => {
  const options = parseOptions(outer.args, {
    valued: '-d -p -i -o -r -B -D -F -V -Y -z --directory --strip --input --output',
  });
  if (options.has('--dry-run --check -C --help --version')) return;
  const call = inFolder(outer, options.value('-d --directory'));
  const file = options.value('-o --output') ?? options.operands[0];
  if (file === undefined) modify(call, '.');
  else if (file !== '-') write(call, file);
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

const formatter = (spec: Writer): Program => writer({ operands: format, ...spec });
const RUFF = {
  operands: format,
  byDefault: '.',
  valued: '--config --select --ignore --exclude --line-length',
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
  touch: writer({ valued: '-d -r -t --date --reference', unless: '-c -h --no-create', operands: write }),
  'tee sponge': writer({
    operands: (call, typed, options) => writeText(call, typed, call.scope.input, options.has('-a --append')),
  }),
  mkfifo: writer({ valued: '-m --mode', operands: write }),
  uniq: writer({ valued: '-f -s -w', skipsFirst: { unless: '' }, operands: write }),
  split: writer({
    valued: '-a -b -C -l -n -t',
    unless: '--filter',
    skipsFirst: { unless: '' },
    byDefault: 'x',
    operands: (call, prefix) => write(call, prefix + SOME_FILE),
  }),
  truncate: writer({ valued: '-s -r --size --reference', operands: write }),
  shred: writer({ valued: '-n -s', operands: modify }),
  'chown chgrp': writer({ skipsFirst: { unless: '--reference' }, unless: '-h', operands: modify }),
  'gzip gunzip bzip2 bunzip2 xz unxz': writer({
    valued: '-S -T',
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
  'perl ruby': inPlaceEditor,
  sd: (call) => {
    const options = parseOptions(call.args, { valued: '-f -n' });
    if (!options.has('-p --preview')) for (const file of options.operands.slice(2)) modify(call, file);
  },
  'dos2unix unix2dos': writer({ unless: '-n -i --info', operands: rewrite }),
  'cc gcc g++ clang clang++ rustc pandoc iconv shuf': writer({ outputs: '-o --output' }),
  yq: writer({ when: '-i --inplace', skipsFirst: { unless: '' }, operands: modify }),
  'prettier oxfmt': formatter({ when: '-w --write', valued: '--config --ignore-path --log-level --plugin' }),
  'eslint oxlint stylelint': formatter({
    when: '--fix',
    valued: '-c --config --ext --ignore-path -f --format',
    byDefault: '.',
  }),
  'black isort rustfmt': formatter({
    unless: '--check --diff --check-only -c',
    valued: '-l --line-length --config --config-path --edition --settings-path',
  }),
  'gofmt goimports shfmt': formatter({ when: '-w' }),
  'clang-format autopep8 yapf': formatter({ when: '-i --in-place' }),
  biome: subcommands({
    'check format lint': { when: '--write --fix --apply', operands: format, byDefault: '.' },
  }),
  ruff: subcommands({
    format: { ...RUFF, unless: '--check --diff' },
    check: { ...RUFF, when: '--fix', unless: '--diff' },
  }),
  go: subcommands({ fmt: { operands: format, byDefault: '.', unless: '-n' }, build: { outputs: '-o' } }),
});
