// From what was typed to one session, with the user's help if several match.
import type { Session } from '../agents/contract/sessions.ts';
import { findProject } from '../checkout/project.ts';
import { type ChoiceRequest, chooseSession } from '../sessions/choose.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { printWarning } from './output.ts';
import { choiceLabels, printSessions, type SessionTable } from './session-table.ts';

export type Wanted = Omit<ChoiceRequest, 'warn'>;

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

async function pick(table: SessionTable): Promise<Session> {
  const { select } = await import('@clack/prompts');
  const index = await select({
    message: `${table.rows.length} sessions match. Which one?`,
    options: choiceLabels(table).map((labels, value) => ({ value, ...labels })),
    maxItems: 12,
  });
  const session = typeof index === 'number' ? table.rows[index] : undefined;
  if (!session) throw new Refusal('No session was chosen.');
  return session;
}

export async function oneSession(root: Root, wanted: Wanted): Promise<Session> {
  const choice = await chooseSession(root, { ...wanted, warn: printWarning });
  if (choice.kind === 'one') return choice.session;
  const table = {
    rows: choice.found,
    among: choice.among,
    home: root.env.HOME,
    project: findProject(wanted.cwd).path,
  };
  if (hasTerminal()) return pick(table);
  printSessions(table);
  throw new Refusal(choice.problem);
}
