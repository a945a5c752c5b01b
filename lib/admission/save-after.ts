// The comparison after a command. It is noted in a mark that also makes the gate start Node when the command ends.
import type { HookReply } from '../agents/contract/events.ts';
import type { Call, CallSource } from '../guard/call.ts';
import { markRunning, type Runner, takeRunning } from '../ledger/running.ts';
import type { Watched } from '../saves/compare.ts';
import { quickDigest } from '../store/call-records.ts';
import type { Root } from '../store/root.ts';

interface Note {
  callId: string | undefined;
  digest: string;
  watched: Watched[];
}

/** Enough to tell apart the commands that one caller runs at once. */
const digestOf = (command: string): string => quickDigest([command.slice(0, 2000), command.length]);

const runnerOf = ({ caller, hook }: CallSource): Runner => ({
  caller: caller ?? { sessionId: '' },
  client: hook ? hook.client : process.pid,
});

/** With the plugin beside `init`, each of the two hooks has its own. */
const kindOf = ({ hook }: CallSource): string => `compare_${hook?.install ?? 'server'}_`;

export function markComparisonDue(root: Root, call: Call, watched: Watched[]): void {
  const note: Note = { callId: call.callId, digest: digestOf(call.command?.text ?? ''), watched };
  const callId = kindOf(call) + quickDigest([note.callId, note.digest]);
  markRunning(root, { ...runnerOf(call), callId }, JSON.stringify(note));
}

/** Tells the model and the user if the command has changed another checkout, or discarded the work of others. */
export async function compareAfter(root: Root, source: CallSource, command: string): Promise<HookReply> {
  // Another hook may have rewritten the command, and some clients give no id at its end.
  const isThis = (text: string): boolean => {
    const { callId, digest } = JSON.parse(text) as Note;
    return source.callId === undefined ? digest === digestOf(command) : callId === source.callId;
  };
  const text = takeRunning(root, { ...runnerOf(source), callId: kindOf(source) }, isThis);
  if (text === undefined) return {};
  const { compareCheckouts } = await import('../saves/compare.ts');
  const occasion = { detail: command, agent: source.hook?.agent, session: source.caller?.sessionId };
  const notice = await compareCheckouts(root, (JSON.parse(text) as Note).watched, occasion);
  return { notice, context: notice };
}
