// Which shell commands get a slot. A rule is a program and the words that follow it, such as `gh pr merge`.
import { displayText } from '../shell/text.ts';
import { runsOf } from '../shell/trace.ts';
import type { Config } from '../store/config.ts';
import { DEFAULT_RULES } from './default-rules.ts';
import { matchesRule, type SelectedCommand } from './rule-match.ts';

type Selection = Pick<Config, 'once'>;

const rulesOf = (config?: Selection): string[][] =>
  config?.once.commands?.flatMap((rule) =>
    // People copy rules from the client's permissions, where they look like `Bash(git push:*)`.
    runsOf(rule.replace(/^Bash\((.*)\)$/, '$1').replace(/[ :]\*$/, ''), 'sh')
      .filter(({ nested }) => !nested)
      .map(({ words }) => words),
  ) ?? DEFAULT_RULES.map((rule) => rule.split(' '));

/** What a script would run that needs a slot. With no config, the default rules apply. */
export function selectCommand(
  script: string,
  config?: Selection,
  shell?: string,
): SelectedCommand | undefined {
  const rules = rulesOf(config);
  const selected = runsOf(script, shell).flatMap(({ words, detached }) => {
    const rule = rules.find((candidate) => matchesRule(candidate, words));
    return rule ? { rule: displayText(rule.join(' ')), detached } : [];
  });
  return selected.find(({ detached }) => detached) ?? selected[0];
}
