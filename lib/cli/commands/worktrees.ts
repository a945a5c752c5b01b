import { relative } from 'node:path';
import ms from 'ms';
import { findOutermostCheckout } from '../../checkout/checkout.ts';
import { findProject } from '../../checkout/project.ts';
import { Refusal } from '../../system/refusal.ts';
import { type CheckoutRow, describeCheckouts } from '../../upkeep/worktree-overview.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';
import { type Column, printTable } from '../table.ts';

const LAYOUT: Column[] = [
  { title: 'CHECKOUT', cut: 'start' },
  { title: 'BRANCH', cut: 'end' },
  { title: 'CHANGED' },
  { title: 'STASH' },
  { title: 'STATE' },
  { title: 'AGE' },
  { title: 'RUNNING', cut: 'end' },
];

function stateOf({ main, missing, merged, removable }: CheckoutRow): string {
  if (main || missing) return main ? 'main' : 'missing';
  return removable ? 'removable' : merged ? 'merged' : 'not merged';
}

/** A second session of a checkout has a line of its own. */
function linesOf(row: CheckoutRow, project: string): string[][] {
  const { path, branch, uncommitted, stashes, lastActivity, sessions, warnings } = row;
  const near = relative(project, path) || '.';
  const [first = '', ...more] = sessions
    .filter(({ live }) => live)
    .map(({ agent, id, title }) => `${agent} ${id.slice(0, 8)} ${title ?? ''}`);
  const cells = [
    `${near.length <= path.length ? near : path}${warnings.length > 0 ? ' !' : ''}`,
    branch ?? '(detached)',
    String(uncommitted || '-'),
    String(stashes.length || '-'),
    stateOf(row),
    lastActivity ? ms(Math.max(1000, Date.now() - Date.parse(lastActivity))) : '',
  ];
  return [[...cells, first], ...more.map((session) => [...cells.map(() => ''), session])];
}

export const command = defineCommand({
  usage: 'worktrees',
  summary: 'Show who works where, and what can be removed',
  examples: [['worktrees', 'Each checkout, its running sessions, and what is not committed or merged']],
  options: (yargs) => yargs.options({ json: jsonOption }),
  async run({ json }, { root, cwd }) {
    const current = findOutermostCheckout(cwd)?.path;
    const project = findProject(current ?? cwd);
    if (project.kind !== 'repository')
      throw new Refusal(`${cwd} is not in a git repository, so it has no worktrees.`);
    const rows = await describeCheckouts(root, project, current);
    if (json) return printJson(rows);
    printTable(
      LAYOUT,
      rows.flatMap((row) => linesOf(row, project.path)),
    );
    for (const { message, next } of rows.flatMap(({ warnings }) => warnings))
      print(`\n! ${message}\nNext: ${next}`);
  },
});
