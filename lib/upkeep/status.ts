import { agents } from '../agents/index.ts';
import type { Root } from '../store/root.ts';
import { programWords } from '../store/suggest.ts';
import { describeError, isRefusal } from '../system/refusal.ts';
import { shellCommand, shellWord } from '../system/text.ts';
import { nextAfter } from './bad-files.ts';
import { adviseNewerInit } from './install.ts';
import { UPKEEP } from './parts.ts';
import type { Finding, StatusRequest } from './types.ts';

const failure = (root: Root, topic: string, error: unknown): Finding => ({
  topic,
  level: 'problem',
  message: isRefusal(error) ? error.message : describeError(error),
  next: nextAfter(root, error),
});

/** A part that fails is one more problem, and the others are still asked. */
export async function gatherStatus(request: StatusRequest): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [topic, part] of Object.entries(UPKEEP)) {
    try {
      findings.push(...((await part.status?.(request)) ?? []));
    } catch (error) {
      const finding = failure(request.root, topic, error);
      // One bad file can stop several parts.
      if (!findings.some(({ message }) => message === finding.message)) findings.push(finding);
    }
  }
  return adviseNewerInit(request.root, findings);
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
