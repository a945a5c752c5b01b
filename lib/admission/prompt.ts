import { isAbsolute } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import { checkCopy } from '../routing/copy-guard.ts';
import type { Root } from '../store/root.ts';

/** Stops a prompt whose turn would act on the wrong checkout. */
export async function admitPrompt(
  root: Root,
  agent: string,
  { launchFolder, cwd, transcript }: HookEvent,
): Promise<HookReply> {
  if (!isAbsolute(launchFolder) || !isAbsolute(cwd)) return {};
  return { block: await checkCopy(root, { launchFolder, cwd, transcript, agent }) };
}
