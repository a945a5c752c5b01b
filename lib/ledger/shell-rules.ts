// Which shell commands get a slot. A rule is a program and the words that follow it, such as `gh pr merge`.
import { basename } from 'node:path';
import { GIT_VALUED } from '../shell/programs/git.ts';
import { displayText } from '../shell/text.ts';
import { traceCommand } from '../shell/trace.ts';
import type { Config } from '../store/config.ts';

type Selection = Pick<Config, 'once'>;

/** Each program here costs a process for every command that the client cannot see through, so there are few. */
const DEFAULT_RULES = [
  'git push',
  'gh pr merge',
  'gh pr create',
  'gh issue create',
  'gh release create',
  'gh release delete',
  'gh repo delete',
  'gh workflow run',
  'npm publish',
  'npm unpublish',
  'pnpm publish',
  'yarn publish',
  'yarn npm publish',
  'cargo publish',
  'docker push',
];

const HARMLESS = new Set(['--dry-run', '--help']);
/** Options that take no value in any program that has them. */
const FLAGS = /^(--no-.*|--(silent|quiet|verbose|debug|offline|locked|frozen|force|yes|json|if-present))$/;

const rulesOf = (config?: Selection): string[][] =>
  config?.once.commands?.flatMap((rule) =>
    // People copy rules from the client's permissions, where they look like `Bash(git push:*)`.
    traceCommand(rule.replace(/^Bash\((.*)\)$/, '$1').replace(/[ :]\*$/, ''))
      .runs.filter(({ nested }) => !nested)
      .map(({ words }) => words),
  ) ?? DEFAULT_RULES.map((rule) => rule.split(' '));

const isOption = (word: string): boolean => word.startsWith('-');

/** All of git's own options are known. Any other that is not plainly a flag may take the next word. */
const mayTakeValue = (program: string, word: string): boolean =>
  program === 'git'
    ? GIT_VALUED.split(' ').includes(word)
    : isOption(word) && !word.includes('=') && !FLAGS.test(word);

/** Whether `args` start with `subcommand`, once options and their values are passed over. */
function startsWith(program: string, args: string[], subcommand: string[]): boolean {
  let matched = 0;
  for (const [index, word] of args.entries()) {
    const mayBeValue = mayTakeValue(matched === 0 ? program : '', args[index - 1] ?? '');
    if (word === subcommand[matched] && !(mayBeValue && program === 'git' && matched === 0)) matched++;
    else if (!/^[-+]/.test(word) && !mayBeValue) break;
  }
  return matched === subcommand.length;
}

function matches([program = '', ...wanted]: string[], [name = '', ...args]: string[]): boolean {
  if (basename(name) !== basename(program)) return false;
  const firstOption = wanted.findIndex(isOption);
  const subcommand = firstOption === -1 ? wanted : wanted.slice(0, firstOption);
  const given = new Set(args.flatMap((word) => (isOption(word) ? [word, ...word.split('=')] : word)));
  return (
    startsWith(basename(name), args, subcommand) &&
    wanted.every((word) => given.has(word)) &&
    !args.some((word) => HARMLESS.has(word) && !wanted.includes(word))
  );
}

export interface SelectedCommand {
  /** The rule that chose it, which says what kind of call it is without its input. */
  rule: string;
  /** Whether it may still be running when the script ends. */
  detached: boolean;
}

/** What a script would run that needs a slot. With no config, the default rules apply. */
export function selectCommand(script: string, config?: Selection): SelectedCommand | undefined {
  const rules = rulesOf(config);
  const selected = traceCommand(script).runs.flatMap(({ words, detached }) => {
    const rule = rules.find((candidate) => matches(candidate, words));
    return rule ? { rule: displayText(rule.join(' ')), detached } : [];
  });
  return selected.find(({ detached }) => detached) ?? selected[0];
}

export const isSelectedCommand = (script: string, config: Selection): boolean =>
  selectCommand(script, config) !== undefined;

/**
 * The `if` rules that the shell hooks need under these configs, or by default. There is one for each program:
 * a narrower rule misses `git -C . push`, and makes the client start the hook for `ls $FOLDER`.
 */
export function shellFilters(...configs: Selection[]): string[] {
  const rules = configs.length === 0 ? rulesOf() : configs.flatMap((config) => rulesOf(config));
  return [...new Set(rules.map(([program = '']) => `Bash(${displayText(program)} *)`))].sort();
}
