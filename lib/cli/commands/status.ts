import { findProject } from '../../checkout/project.ts';
import { printable } from '../../system/text.ts';
import { crontabLine, gatherStatus } from '../../upkeep/status.ts';
import type { Finding } from '../../upkeep/types.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { columns, fold, print, printJson, styled } from '../output.ts';

const COLOURS = { ok: 'green', note: 'yellow', problem: 'red' } as const;

function printFindings(findings: Finding[]): void {
  const widest = (key: 'level' | 'topic'): number =>
    Math.max(...findings.map((finding) => finding[key].length));
  const indent = ' '.repeat(widest('level') + widest('topic') + 4);
  for (const { level, topic, message, next } of findings) {
    const label = `${styled(COLOURS[level], level.padEnd(widest('level')))}  ${topic.padEnd(widest('topic'))}  `;
    const text = fold(message, Math.max(20, columns() - indent.length)).replaceAll('\n', `\n${indent}`);
    const fix = next === undefined ? '' : `${indent}Next: ${printable(next)}\n`;
    process.stdout.write(`${label}${text}\n${fix}`);
  }
}

export const command = defineCommand({
  usage: 'status',
  summary: 'Show what is installed, what is wrong, and the fix',
  examples: [
    ['status', 'Look at this project'],
    ['status --all --check', 'Fail if any project has a problem'],
  ],
  options: (yargs) =>
    yargs
      .option('all', { type: 'boolean', describe: 'Look at every project in the root' })
      .option('agent', { ...agentOption, describe: 'List the MCP servers of these clients' })
      .option('check', { type: 'boolean', describe: 'Exit with 1 if there is a problem' })
      .option('crontab', {
        type: 'boolean',
        describe: 'Print only a line for `crontab -e`, which prunes every day',
      })
      .option('json', jsonOption),
  async run({ all = false, agent: agents, check, crontab, json }, { root, cwd }) {
    if (crontab && !json) return print(crontabLine(root));
    const project = findProject(cwd);
    const findings = await gatherStatus({ root, cwd, project, all, agents });
    const ok = findings.every(({ level }) => level !== 'problem');
    if (json) printJson({ ok, root: root.path, project: project.path, findings, crontab: crontabLine(root) });
    else {
      print(`Root     ${printable(root.path)}\nProject  ${printable(project.path)}\n`);
      printFindings(findings);
    }
    return check && !ok ? 1 : 0;
  },
});
