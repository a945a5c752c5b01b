// The calls of `serve`, which knows just which file each edits and which command each runs.
import { randomUUID } from 'node:crypto';
import type { CommandOutcome } from '../agents/contract/events.ts';
import { findProject } from '../checkout/project.ts';
import { hasKnownEnd } from '../ledger/outcome.ts';
import { runInSlot } from '../ledger/tool-call.ts';
import { repath } from '../paths/containment.ts';
import type { McpCall } from '../routing/call-origin.ts';
import type { SessionRoot } from '../routing/session-root.ts';
import type { Root } from '../store/root.ts';
import { exists } from '../system/files.ts';
import { describeError, Refusal } from '../system/refusal.ts';
import { judgeCommand } from './command.ts';
import { sourceOfRouted } from './call-source.ts';
import { type Confirm, enforce } from './objection.ts';
import { compareAfter } from './save-after.ts';
import { admitEdit } from './write.ts';

export interface BuiltInCall {
  params: McpCall;
  signal: AbortSignal;
  /** Undefined if the client cannot ask the user. */
  confirm: Confirm | undefined;
}

/** Only a `heldCommand` waits for an earlier UNKNOWN run of the same command to be settled. */
function inSlot<T>(
  root: Root,
  { params, signal }: BuiltInCall,
  routed: SessionRoot,
  work: () => Promise<T>,
  heldCommand?: string,
): Promise<T> {
  const { path: checkout, caller, callId = randomUUID() } = routed;
  // With its id in it, an input never looks like a retry.
  const input = heldCommand ?? { callId, arguments: params.arguments };
  return runInSlot(
    root,
    { server: 'serve', tool: params.name, input, checkout, caller, callId, signal },
    work,
  );
}

/** A `cd` in the shell is too weak a sign to choose between two files that both exist. */
function refuseAmbiguous({ rule, path: checkout, workspace }: SessionRoot, file: string): void {
  const twin = repath(file, checkout, findProject(checkout).path);
  if (rule !== 'shell' || checkout === workspace || twin === file || !exists(twin)) return;
  throw new Refusal(
    `The path is ambiguous: it could mean ${file} or ${twin}. Give an absolute path, or pass repo_root.`,
  );
}

/** Guards an atomic edit of a file, and makes it in a slot. It gives the edit's text, with any warning. */
export async function runEdit(
  root: Root,
  call: BuiltInCall,
  routed: SessionRoot,
  file: string,
  edit: () => Promise<string>,
): Promise<string> {
  refuseAmbiguous(routed, file);
  const { params, confirm } = call;
  const written = {
    ...sourceOfRouted(routed, confirm),
    tool: params.name,
    input: params.arguments,
    paths: [file],
    partial: [file],
  };
  const { objection, notice } = await admitEdit(root, written);
  await enforce({ objection, notice }, params.name, confirm);
  // An atomic edit that fails has a known outcome too.
  const [outcome] = await inSlot(root, call, routed, () => Promise.allSettled([edit()]));
  if (outcome.status === 'rejected') throw outcome.reason;
  return [outcome.value, notice ?? []].flat().join('\n');
}

/** `unknown` is set if the command's slot stays UNKNOWN, and says so in words. `notes` are for the caller. */
type CommandRunner = <T extends { outcome: CommandOutcome }>(
  run: () => Promise<T>,
) => Promise<T & { unknown?: string; notes: string[] }>;

/** Decides on a command that starts in `folder`. It throws a `Refusal`, or gives the means to run it in its slot. */
export async function admitCommand(
  root: Root,
  call: BuiltInCall,
  routed: SessionRoot,
  command: string,
  folder: string,
): Promise<CommandRunner> {
  const source = sourceOfRouted(routed, call.confirm);
  const { objection, selected, notice } = await judgeCommand(root, {
    ...source,
    command,
    folder,
    shell: 'bash',
  });
  await enforce({ objection, notice }, call.params.name, call.confirm);
  return async <T extends { outcome: CommandOutcome }>(run: () => Promise<T>) => {
    let unsettled: (T & { unknown: string }) | undefined;
    const work = async (): Promise<T> => {
      const result = await run();
      if (!selected || hasKnownEnd(result.outcome, selected.detached)) return result;
      unsettled = { ...result, unknown: `Whether its ${selected.rule} took effect is UNKNOWN.` };
      // Work that fails is what leaves a slot UNKNOWN.
      throw new Refusal(unsettled.unknown);
    };
    const result = await inSlot(root, call, routed, work, selected && command).catch((error: unknown) => {
      if (!unsettled) throw error;
      return unsettled;
    });
    const compared = await compareAfter(root, source, command).then((reply) => reply.notice, describeError);
    return { ...result, notes: [notice ?? [], compared ?? []].flat() };
  };
}
