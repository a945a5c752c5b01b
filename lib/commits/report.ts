import { resolve } from 'node:path';
import { PROJECT_CONFIG } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { programWords } from '../store/suggest.ts';
import { plural, printable, shellCommand, shellWord } from '../system/text.ts';
import type { CheckedFile, CheckResult } from './check.ts';

const MAX_LISTED = 20;

function describe({ path, commit, content, verdict }: CheckedFile): string {
  const name = printable(commit ? `${commit.slice(0, 12)}:${path}` : path);
  if (content.kind === 'bundle') return `  ${name}: a bundle of sessions`;
  if (content.kind !== 'registry') return `  ${name}: a ${content.kind} of ${content.agent}`;
  const kind = verdict === 'refused' ? 'uncarried' : 'external';
  const paths = content.paths.filter((stored) => stored.kind === kind);
  const counted = plural(paths.length, `${kind} transcript path`);
  return `  ${name}: a registry with ${counted}, such as ${printable(paths[0]?.path ?? '')}`;
}

const listed = (files: CheckedFile[]): string[] => [
  ...files.slice(0, MAX_LISTED).map(describe),
  ...(files.length > MAX_LISTED ? [`  and ${files.length - MAX_LISTED} more`] : []),
];

/** A control character cannot be shown, so the shell has to make it. */
function pastable(path: string): string {
  if (printable(path) === path) return shellWord(path);
  const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, '0')}`;
  const format = path.replace(/[^\w ./]/gu, (character) => [...Buffer.from(character)].map(octal).join(''));
  return `"$(printf '${format}')"`;
}

function remedies(root: Root, checkout: string, refused: CheckedFile[]): string[] {
  const repairs = refused.flatMap(({ path, content }) => {
    if (content.kind !== 'registry') return [];
    const registryRoot = resolve(checkout, path, '../'.repeat(content.depth));
    const repair = shellCommand([...programWords(root), ...content.repair, '--root']);
    return [`  ${repair} ${pastable(registryRoot)}`];
  });
  const unstage = shellCommand(['git', '-C', checkout, '--literal-pathspecs', 'reset', '-q', '--']);
  const glob = refused[0]?.path.replace(/[*?[\]{}()!+@|\\]/g, '\\$&');
  return [
    ...(repairs.length > 0
      ? ['To store such paths as locations, run this and add the file again:', ...new Set(repairs)]
      : []),
    ...(refused[0]?.commit
      ? [
          'Take each file out of its commit, as with `git rebase -i`. Deleting it later leaves it in the history.',
        ]
      : ['To unstage:', `  ${unstage} ${refused.map(({ path }) => pastable(path)).join(' ')}`]),
    `To allow a file, such as a test fixture, add a glob to ${PROJECT_CONFIG}:`,
    `  { "commits": { "allow": [${JSON.stringify(glob)}] } }`,
  ];
}

/** The check's result in words. There is a `refusal` exactly if the check has failed. */
export function describeCheck(
  root: Root,
  checkout: string,
  { files, settingsWarnings = [] }: CheckResult,
): { warnings: string[]; refusal: string | undefined } {
  const warned = files.filter(({ verdict }) => verdict === 'warned');
  const refused = files.filter(({ verdict }) => verdict === 'refused');
  return {
    warnings: [
      ...settingsWarnings,
      ...(warned.length > 0
        ? [['External paths will not hold on another machine:', ...listed(warned)].join('\n')]
        : []),
    ],
    refusal:
      refused.length === 0
        ? undefined
        : [
            `${plural(refused.length, 'file')} should not be committed:`,
            ...listed(refused),
            ...remedies(root, checkout, refused),
          ].join('\n'),
  };
}
