// Where the hooks are not rootbound's to change, the user gets lines to add. Without rootbound they do nothing.
import { join } from 'node:path';
import { readGitFile } from '../../checkout/pointers.ts';
import { NOTES_REF } from '../../commits/notes.ts';
import { exists } from '../../system/files.ts';
import { shellWord } from '../../system/text.ts';
import { GIT_HOOKS } from './block.ts';
import { DISPATCHER_BY_GIT } from './calls.ts';
import type { Layout, Owner } from './layout.ts';

export type ManualLayout = Extract<Layout, { kind: 'manual' }>;

const pastedCall = (hook: string, args: string): string =>
  `h=${DISPATCHER_BY_GIT}; [ ! -f "$h" ] || /bin/sh "$h" ${hook} ${args}`.trimEnd();

export const lefthookLines = (): string[] =>
  GIT_HOOKS.flatMap((hook) => [
    `${hook}:`,
    '  commands:',
    '    rootbound:',
    `      run: ${pastedCall(hook, hook === 'pre-commit' || hook === 'post-commit' ? '' : '{0}')}`,
    ...(hook === 'post-rewrite' ? ['      use_stdin: true'] : []),
  ]);

/** pre-commit passes most of a hook's arguments in variables. It gives post-rewrite no input. */
const PRE_COMMIT_STAGES = {
  'post-checkout': '"$PRE_COMMIT_FROM_REF"',
  'pre-commit': '',
  'prepare-commit-msg': '"$0" "$PRE_COMMIT_COMMIT_MSG_SOURCE"',
  'post-commit': '',
  'post-merge': '"$PRE_COMMIT_IS_SQUASH_MERGE"',
};

/** The hooks for which there is a line to add. */
export const pastedHooks = (owner: Owner): string[] =>
  owner === 'pre-commit' ? Object.keys(PRE_COMMIT_STAGES) : GIT_HOOKS;

export const PRE_COMMIT_INSTALL = `pre-commit install -t ${pastedHooks('pre-commit').join(' -t ')}`;

/** With this, git copies the links in an amend or a rebase. */
export const COPY_NOTES = `git config --add notes.rewriteRef ${NOTES_REF}`;

const preCommitLines = (): string[] => [
  '- repo: local',
  '  hooks:',
  ...Object.entries(PRE_COMMIT_STAGES).flatMap(([hook, args]) => [
    `    - id: rootbound-${hook}`,
    '      name: rootbound',
    `      entry: /bin/sh -c ${shellWord(pastedCall(hook, args))}`,
    '      language: system',
    `      stages: [${hook}]`,
    '      always_run: true',
    ...(hook === 'prepare-commit-msg' ? [] : ['      pass_filenames: false']),
  ]),
];

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function instructions({ owner, folder }: ManualLayout): string[] {
  switch (owner) {
    case 'lefthook':
      return [
        'lefthook owns the git hooks here. Add these lines to lefthook-local.yml, then run `lefthook install`:',
        ...indented(lefthookLines()),
      ];
    case 'pre-commit':
      return [
        'pre-commit owns the git hooks here. Add these lines under `repos` in .pre-commit-config.yaml:',
        ...indented(preCommitLines()),
        'Then run:',
        ...indented([PRE_COMMIT_INSTALL, COPY_NOTES]),
        'Commit the file, so that new worktrees have the lines too.',
      ];
    case 'user':
      return [
        `All your repositories share the git hooks in ${folder}. Add a line to each of these executable sh scripts there:`,
        ...indented(GIT_HOOKS.flatMap((hook) => [`# ${hook}`, `${pastedCall(hook, '"$@"')} || exit`])),
      ];
  }
}

export const linesToAdd = (layout: ManualLayout): string =>
  [
    ...instructions(layout),
    'For the transcript check alone, run `rootbound classify --staged` before a commit.',
  ].join('\n');

/** lefthook reads the first of these that is there, with and without `-local`. */
export const lefthookFiles = (checkout: string, suffix: '' | '-local'): string[] =>
  ['yml', 'yaml', 'json', 'jsonc', 'toml'].flatMap((type) =>
    ['lefthook', '.lefthook', '.config/lefthook'].map((name) => join(checkout, `${name}${suffix}.${type}`)),
  );

/** The files in which the lines for one checkout belong. */
export function pastedFiles({ owner, folder }: ManualLayout, checkout: string): string[] {
  switch (owner) {
    case 'lefthook':
      return (['', '-local'] as const).flatMap(
        (suffix) => lefthookFiles(checkout, suffix).find(exists) ?? [],
      );
    case 'pre-commit':
      return [join(checkout, '.pre-commit-config.yaml')];
    case 'user':
      return GIT_HOOKS.map((hook) => join(folder, hook));
  }
}

/** The text of those files without comments, on one line, since a formatter may have folded the user's lines. */
export const pastedText = (layout: ManualLayout, checkout: string): string =>
  pastedFiles(layout, checkout)
    .map((file) => readGitFile(file)?.replace(/^\s*#.*/gm, '') ?? '')
    .join('\n')
    .replace(/\s+/g, ' ');

/** The hooks whose line is missing in one checkout. */
export function hooksWithoutLine(layout: ManualLayout, checkout: string): string[] {
  const text = pastedText(layout, checkout);
  return pastedHooks(layout.owner).filter(
    (hook) => !new RegExp(`hooks/rootbound/git-hook.{0,60} ${hook}\\b`).test(text),
  );
}
