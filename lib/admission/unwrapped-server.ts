// Telling a session, once for each server, that an unwrapped one has stayed in the checkout where the session started.
import { writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { HookEvent, HookReply } from '../agents/contract/events.ts';
import type { McpEvent } from '../agents/contract/servers.ts';
import { findOutermostCheckout } from '../checkout/checkout.ts';
import { quickDigest } from '../store/call-records.ts';
import { recordsFolder } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { errorCode } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';

/** False if this session has called the tool's server from another checkout before. */
function markChecked(root: Root, { caller, install, tool, server }: McpEvent): boolean {
  const digest = quickDigest([install, server ?? tool.split('__')[1]]);
  try {
    writeFileSync(join(recordsFolder(root), `${caller.sessionId}+@server-${digest}`), '', { flag: 'wx' });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

export async function noticeOfUnwrappedServer(
  root: Root,
  agent: string,
  event: HookEvent,
): Promise<HookReply> {
  const { cwd, launchFolder, caller } = event;
  if (event.kind !== 'mcp-call' || cwd === launchFolder || !isPlainName(caller.sessionId)) return {};
  const [own, first] = [cwd, launchFolder].map((folder) =>
    isAbsolute(folder) ? findOutermostCheckout(folder) : undefined,
  );
  if (!own || !first || own.commonDir !== first.commonDir || own.path === first.path) return {};
  if (!markChecked(root, event)) return {};
  const { describeUnwrapped } = await import('./unwrapped-server-notice.ts');
  const text = describeUnwrapped(root, agent, event, { own: own.path, first: first.path });
  return { notice: text, context: text };
}
