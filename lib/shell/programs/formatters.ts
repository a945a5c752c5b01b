// Formatters and linters that can rewrite the files that they are given.
import { modify, type Program } from '../invocation.ts';
import { byName, entryOf, isKnown } from '../text.ts';
import { type Action, type Writer, writer } from './writer-row.ts';

/** A formatter expands a quoted pattern, or Go's `./...`, by itself. */
const format: Action = (call, typed) => {
  const pattern = /[^/]*([*{]|\.\.\.$)/.exec(typed);
  modify(call, pattern && isKnown(typed) ? typed.slice(0, pattern.index) || '.' : typed);
};

const subcommands =
  (table: Record<string, Writer>): Program =>
  (call) => {
    const spec = entryOf(byName(table), call.args[0] ?? '');
    if (spec) writer(spec)({ ...call, args: call.args.slice(1) });
  };

const formatter = (spec: Writer): Program => writer({ operands: format, ...spec });
const RUFF = {
  operands: format,
  byDefault: '.',
  valued: '--config --select --ignore --exclude --extend-exclude --cache-dir --line-length',
};

export const FORMATTERS = byName<Program>({
  'prettier oxfmt': formatter({
    when: '-w --write',
    valued: '-c --config --ignore-path --log-level --plugin --cache-location',
  }),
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
      '--skip --exclude --extend-exclude',
  }),
  'gofmt goimports shfmt': formatter({ when: '-w' }),
  'clang-format autopep8 yapf': formatter({
    when: '-i --in-place',
    valued: '--style --global-config --exclude',
  }),
  biome: subcommands({
    'check format lint': {
      when: '--write --fix --apply',
      valued: '--config-path',
      operands: format,
      byDefault: '.',
    },
  }),
  ruff: subcommands({
    format: { ...RUFF, unless: '--check --diff' },
    check: { ...RUFF, when: '--fix', unless: '--diff' },
  }),
  go: subcommands({ fmt: { operands: format, byDefault: '.', unless: '-n' }, build: { outputs: '-o' } }),
});
