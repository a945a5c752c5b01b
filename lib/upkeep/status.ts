import { agents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';
import { programWords } from '../store/suggest.ts';
import { describeError, isRefusal } from '../system/refusal.ts';
import { shellCommand, shellWord } from '../system/text.ts';
import { UPKEEP } from './parts.ts';
import type { Finding, StatusRequest } from './types.ts';

function failure(topic: string, error: unknown): Finding {
  return isRefusal(error)
    ? { topic, level: 'problem', message: error.message, next: error.next }
    : { topic, level: 'problem', message: describeError(error) };
}

/** A part that fails is one more problem, and the others are still asked. */
export async function gatherStatus(request: StatusRequest): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [topic, part] of Object.entries(UPKEEP)) {
    try {
      findings.push(...((await part.status?.(request)) ?? []));
    } catch (error) {
      const finding = failure(topic, error);
      // One bad file can stop several parts.
      if (!findings.some(({ message }) => message === finding.message)) findings.push(finding);
    }
  }
  return findings;
}

/** Cron has none of the user's variables, so the line names everything. It reads a bare `%` as a line break. */
export function crontabLine(root: Root): string {
  const variables = agents
    .flatMap(({ sessions }) => Object.entries(sessions.storeVariables?.(root) ?? {}))
    .flatMap(([name, value]) => (value ? [`${name}=${shellWord(value)} `] : []));
  const command =
    [...new Set(variables)].join('') + shellCommand([...programWords(root), 'prune', '--root', root.path]);
  return `17 12 * * * ${command.replaceAll('%', '\\%')}`;
}
