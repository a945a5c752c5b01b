// Where the hooks are not rootbound's to change, the user gets lines to add. Without rootbound they do nothing.
import { join } from 'node:path';
import { readGitFile } from '../../checkout/pointers.ts';
import { NOTES_REF } from '../../commits/notes.ts';
import { shellWord } from '../../system/text.ts';
import { GIT_HOOKS } from './block.ts';
import { FIND_DISPATCHER } from './calls.ts';
import type { Layout, Owner } from './layout.ts';

type ManualLayout = Extract<Layout, { kind: 'manual' }>;

const call = (hook: string, args: string): string =>
  `${FIND_DISPATCHER.replace('rootbound_hook', 'h')}; [ ! -f "$h" ] || sh "$h" ${hook} ${args}`.trimEnd();

const lefthookLines = (): string[] =>
  GIT_HOOKS.flatMap((hook) => [
    `${hook}:`,
    '  commands:',
    '    rootbound:',
    `      run: ${call(hook, hook === 'pre-commit' || hook === 'post-commit' ? '' : '{0}')}`,
    ...(hook === 'post-rewrite' ? ['      use_stdin: true'] : []),
  ]);

/** pre-commit passes most of a hook's arguments in variables. */
const PRE_COMMIT_STAGES = {
  'post-checkout': '"$PRE_COMMIT_FROM_REF"',
  'pre-commit': '',
  'prepare-commit-msg': '"$0" "$PRE_COMMIT_COMMIT_MSG_SOURCE"',
  'post-commit': '',
  'post-merge': '"$PRE_COMMIT_IS_SQUASH_MERGE"',
};

const preCommitLines = (): string[] => [
  '- repo: local',
  '  hooks:',
  ...Object.entries(PRE_COMMIT_STAGES).flatMap(([hook, args]) => [
    `    - id: rootbound-${hook}`,
    '      name: rootbound',
    `      entry: sh -c ${shellWord(call(hook, args))}`,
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
        `  pre-commit install -t ${Object.keys(PRE_COMMIT_STAGES).join(' -t ')}`,
        // It gives post-rewrite no input, so git has to copy the links.
        `  git config --add notes.rewriteRef ${NOTES_REF}`,
      ];
    case 'user':
      return [
        `All your repositories share the git hooks in ${folder}. Add a line to each of these executable sh scripts there:`,
        ...indented(GIT_HOOKS.flatMap((hook) => [`# ${hook}`, `${call(hook, '"$@"')} || exit`])),
      ];
  }
}

export const linesToAdd = (layout: ManualLayout): string =>
  [
    ...instructions(layout),
    'For the transcript check alone, run `rootbound classify --staged` before a commit.',
  ].join('\n');

const CONFIG_FILES: Record<Exclude<Owner, 'user'>, string[]> = {
  lefthook: ['lefthook', '.lefthook', '.config/lefthook'].flatMap((name) =>
    ['yml', 'yaml', 'toml', 'json'].flatMap((type) => [`${name}.${type}`, `${name}-local.${type}`]),
  ),
  'pre-commit': ['.pre-commit-config.yaml'],
};

export function areLinesAdded({ owner, folder }: ManualLayout, checkout: string): boolean {
  const files =
    owner === 'user' ? [join(folder, 'pre-commit')] : CONFIG_FILES[owner].map((name) => join(checkout, name));
  return files.some((file) => readGitFile(file)?.includes('rootbound'));
}
