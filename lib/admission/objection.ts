// What becomes of an objection that is for the user to decide.
import type { HookReply, Objection } from '../agents/contract/events.ts';
import { Refusal } from '../system/refusal.ts';
import { joinLines } from './lines.ts';

/** Puts a question to the user, and resolves with whether they agreed. */
export type Confirm = (question: string) => Promise<boolean>;

/** For an entrance that has no other way to show a warning. */
export const withWarnings = ({ objection, notice }: HookReply): Objection | undefined =>
  objection && { ...objection, reason: joinLines(objection.reason, notice) ?? '' };

/** For a server, which asks by itself. It throws a `Refusal` unless the call may run. */
export async function enforce(reply: HookReply, tool: string, confirm: Confirm | undefined): Promise<void> {
  const objection = withWarnings(reply);
  if (!objection) return;
  const { decision, reason } = objection;
  if (decision === 'deny') throw new Refusal(reason);
  if (await confirm?.(`${reason}\nLet ${tool} go ahead all the same?`)) return;
  throw new Refusal(
    `${reason}\nThe user did not allow it. Do not write where the user has not allowed you to.`,
  );
}
