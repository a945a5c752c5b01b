import { basename } from 'node:path';
import { GIT_VALUED } from '../shell/programs/git-options.ts';

export interface SelectedCommand {
  /** The rule that chose it, which says what kind of call it is without its input. */
  rule: string;
  /** Whether it may still be running when the script ends. */
  detached: boolean;
}

const HARMLESS = new Set(['--dry-run', '--help']);
/** Options that take no value in any program that has them. */
const FLAGS = /^(--no-.*|--(silent|quiet|verbose|debug|offline|locked|frozen|force|yes|json|if-present))$/;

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

/** Whether the words of one command are selected by the words of a rule. */
export function matchesRule([program = '', ...wanted]: string[], [name = '', ...args]: string[]): boolean {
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
