// What every call goes through once it is routed, whichever entrance it came by. Its slot comes after.
import type { HookReply } from '../agents/contract/events.ts';
import type { Call } from '../guard/call.ts';
import { judge } from '../guard/judge.ts';
import type { Root } from '../store/root.ts';
import { joinLines } from './lines.ts';
import { saveBefore } from './save.ts';

export async function admit(root: Root, call: Call): Promise<HookReply> {
  const { objection, warnings } = await judge(root, call);
  const saved = objection?.decision === 'deny' ? {} : await saveBefore(root, call);
  return {
    objection,
    notice: joinLines(...warnings.map((warning) => `rootbound: ${warning}`), saved.notice),
  };
}
