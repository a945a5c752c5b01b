// Formatters and linters that can rewrite the files that they are given.
import { folderHolding, inFolder, modify, type Program, write } from '../invocation.ts';
import { parseOptions } from '../options.ts';
import { byName, entryOf, isKnown } from '../text.ts';
import { runsUnseen } from '../unseen.ts';
import { type Action, type Writer, writer } from './writer-row.ts';

/** A formatter expands a quoted pattern, or Go's `./...`, by itself. */
const format: Action = (call, typed) => {
  const pattern = /[^/]*([*{]|\.\.\.$)/.exec(typed);
  modify(call, pattern && isKnown(typed) ? typed.slice(0, pattern.index) || '.' : typed);
};

/** `valued` are the options before the subcommand that take the next word. */
const subcommands =
  (table: Record<string, Program>, valued = ''): Program =>
  (outer) => {
    const global = parseOptions(outer.args, { valued, ordered: true });
    const [verb = '', ...args] = global.operands;
    const call = inFolder(outer, global.value('-C'));
    return (entryOf(byName(table), verb) ?? runsUnseen)({ ...call, args });
  };

const formatter = (spec: Writer): Program => writer({ operands: format, ...spec });

const RUFF = {
  byDefault: '.',
  valued:
    '--config --select --ignore --exclude --extend-exclude --cache-dir --line-length --target-version ' +
    '--extend-select --output-format',
};

const editGoModule: Program = (call) => {
  if (!call.args.some((word) => /^--?(diff|n|json|print)$/.test(word)))
    write(call, `${folderHolding(call, 'go.mod') ?? '.'}/go.mod`);
};

export const FORMATTERS = byName<Program>({
  prettier: formatter({
    when: '-w --write',
    valued: '--config --ignore-path --log-level --plugin --cache-location --parser --stdin-filepath',
  }),
  oxfmt: formatter({ when: '-w --write', valued: '-c --config --ignore-path' }),
  'eslint oxlint stylelint': formatter({
    when: '--fix',
    valued:
      '-c --config --config-basedir --ext --ignore-path --ignore-pattern -f --format --parser ' +
      '--rulesdir --resolve-plugins-relative-to --cache-location --tsconfig',
    byDefault: '.',
  }),
  'black isort rustfmt': formatter({
    unless: '--check --diff --check-only -c',
    valued:
      '-l --line-length --config --config-path --edition --settings-path --settings-file --sp --src ' +
      '--skip --exclude --extend-exclude --stdin-filename --filename',
  }),
  'gofmt goimports shfmt': formatter({ when: '-w' }),
  'clang-format autopep8 yapf': formatter({
    when: '-i --in-place',
    valued: '--style --global-config --exclude',
  }),
  biome: subcommands({
    'check format lint': formatter({
      when: '--write --fix --apply',
      valued: '--config-path',
      byDefault: '.',
    }),
  }),
  ruff: subcommands(
    {
      format: formatter({ ...RUFF, unless: '--check --diff --stdin-filename' }),
      check: formatter({ ...RUFF, when: '--fix --fix-only', unless: '--diff --stdin-filename' }),
    },
    '--config',
  ),
  go: subcommands(
    {
      fmt: formatter({ byDefault: '.', unless: '-n' }),
      build: writer({ outputs: '-o' }),
      get: editGoModule,
      mod: subcommands({ 'tidy edit': editGoModule }),
    },
    '-C',
  ),
});
