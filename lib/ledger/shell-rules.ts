// Which shell commands get a slot. A rule is a program and the words that follow it, such as `gh pr merge`.
import { basename } from 'node:path';
import type { Config } from '../store/config.ts';
import { simpleCommands } from './shell-syntax.ts';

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

const KEYWORDS = new Set(['!', '{', 'if', 'then', 'elif', 'else', 'while', 'until', 'do']);
const WRAPPERS = new Set(
  'command doas env exec nice nohup npx setsid stdbuf sudo time timeout xargs'.split(' '),
);
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash']);
const HARMLESS = new Set(['--dry-run', '--help']);
const DEEPEST_SHELL = 4;
const LONGEST_WRAPPING = 32;

const rulesOf = (config?: Selection): string[][] =>
  (config?.once.commands ?? DEFAULT_RULES).flatMap((rule) =>
    // People copy rules from the client's permissions, where they look like `Bash(git push:*)`.
    simpleCommands(rule.replace(/^Bash\((.*)\)$/, '$1').replace(/[ :]\*$/, '')).map(({ words }) => words),
  );

const isOption = (word: string): boolean => word.startsWith('-');

/** Whether `args` start with `subcommand`, once options are passed over. Any option may have taken a value. */
function startsWith(args: string[], subcommand: string[]): boolean {
  let matched = 0;
  for (const [index, word] of args.entries()) {
    const before = args[index - 1] ?? '';
    if (word === subcommand[matched]) matched++;
    else if (!/^[-+]/.test(word) && (!isOption(before) || before.includes('='))) break;
  }
  return matched === subcommand.length;
}

function matches([program = '', ...wanted]: string[], [name = '', ...args]: string[]): boolean {
  if (basename(name) !== basename(program)) return false;
  const firstOption = wanted.findIndex(isOption);
  const subcommand = firstOption === -1 ? wanted : wanted.slice(0, firstOption);
  const given = new Set(args.flatMap((word) => (isOption(word) ? [word, ...word.split('=')] : word)));
  return (
    startsWith(args, subcommand) &&
    wanted.every((word) => given.has(word)) &&
    !args.some((word) => HARMLESS.has(word) && !wanted.includes(word))
  );
}

/** The commands that some words may run. A wrapper's own options are not known, so any word may start one. */
function invocations(words: string[]): string[][] {
  const start = words.findIndex((word) => !KEYWORDS.has(word) && !/^\w+\+?=/.test(word));
  const command = start === -1 ? [] : words.slice(start);
  if (!WRAPPERS.has(basename(command[0] ?? ''))) return [command];
  return command.slice(0, LONGEST_WRAPPING).map((_, index) => command.slice(index));
}

function innerScript([name = '', ...args]: string[]): string | undefined {
  if (name === 'eval') return args.join(' ');
  const flag = SHELLS.has(basename(name)) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  return flag === -1 ? undefined : args[flag + 1];
}

export interface SelectedCommand {
  /** The rule that chose it, which says what kind of call it is without its input. */
  rule: string;
  /** Whether it may still be running when the script ends. */
  detached: boolean;
}

function select(script: string, rules: string[][], depth: number): SelectedCommand[] {
  const commands = simpleCommands(script);
  const lastWait = commands.findLastIndex(({ words }) => words[0] === 'wait');
  return commands.flatMap(({ words, detached }, index) =>
    invocations(words)
      .flatMap((invocation) => {
        const rule = rules.find((candidate) => matches(candidate, invocation));
        if (rule) return [{ rule: rule.join(' '), detached: false }];
        const inner = depth < DEEPEST_SHELL ? innerScript(invocation) : undefined;
        return inner === undefined ? [] : select(inner, rules, depth + 1);
      })
      .map((found) => (detached && index > lastWait ? { ...found, detached } : found)),
  );
}

/** What a script would run that needs a slot. With no config, the default rules apply. */
export function selectCommand(script: string, config?: Selection): SelectedCommand | undefined {
  const selected = select(script, rulesOf(config), 0);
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
  return [...new Set(rules.map(([program]) => `Bash(${program} *)`))].sort();
}
