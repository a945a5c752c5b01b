// What can be said of a command without the parser, which is slow to load.
import type { Config } from '../store/config.ts';
import { matchesRule, type SelectedCommand } from './rule-match.ts';

/** Bare words only: the build makes the gate's patterns from them. */
export const DEFAULT_RULES = [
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

/** Text whose words are what they look like, but for quotes: nothing is expanded, escaped, piped or fed in. */
const LITERAL = /^[^$`\\{*?[~|<]*$/;

/** The last word of a rule that is one plain command, with or without the client's `Bash(...:*)` around it. */
const lastWordOf = (rule: string): string | undefined =>
  /^(?:Bash\()?[\w ./-]*?([\w.-]+)(?:[ :]\*)?\)?$/.exec(rule)?.[1];

/** False only if no rule can select the command. */
export function mayBeSelected(command: string, config?: Pick<Config, 'once'>): boolean {
  if (!LITERAL.test(command)) return true;
  const unquoted = command.replace(/["']/g, '');
  return (config?.once.commands ?? DEFAULT_RULES).some((rule) => unquoted.includes(lastWordOf(rule) ?? ''));
}

/** The answer for one command of bare words that a default rule selects. Undefined leaves it to the parser. */
export function selectBareCommand(
  command: string,
  config?: Pick<Config, 'once'>,
): SelectedCommand | undefined {
  if (config?.once.commands || !/^\w[\w./-]*( [\w./:=@+-]+)+$/.test(command)) return undefined;
  const rule = DEFAULT_RULES.find((candidate) => matchesRule(candidate.split(' '), command.split(' ')));
  return rule === undefined ? undefined : { rule, detached: false };
}
