import type { Objection } from '../agents/contract/events.ts';
import { mayBeSelected, selectBareCommand } from '../ledger/default-rules.ts';
import type { SelectedCommand } from '../ledger/rule-match.ts';
import { ownWorktree } from '../routing/binding.ts';
import { type Config, readConfig } from '../store/config.ts';
import type { Caller } from '../store/cwd-records.ts';
import type { Root } from '../store/root.ts';
import { applyBinding } from './write.ts';

export interface CommandRequest {
  command: string;
  /** The absolute folder in which it starts. */
  folder: string;
  /** Where the caller stands. A call can name another `folder`. */
  cwd: string;
  caller: Caller | undefined;
}

export interface CommandJudgement {
  /** Set if the command changes a checkout that is not the caller's, or a binding. */
  objection?: Objection | undefined;
  /** Set if the command needs a slot. */
  selected: SelectedCommand | undefined;
  /** Set if the config could not be read, or the guard failed. The ledger's default rules still apply. */
  fault?: unknown;
}

function configIn(root: Root, folder: string): { config?: Config; fault?: unknown } {
  try {
    return { config: readConfig(root, folder) };
  } catch (fault) {
    return { fault };
  }
}

async function select(command: string, config: Config | undefined): Promise<SelectedCommand | undefined> {
  const bare = selectBareCommand(command, config);
  if (bare || !mayBeSelected(command, config)) return bare;
  return (await import('./parsed-command.ts')).selectCommand(command, config);
}

async function guard(
  root: Root,
  { command, folder, cwd, caller }: CommandRequest,
  config?: Config,
): Promise<Objection | undefined> {
  const own = await ownWorktree(root, cwd, caller);
  const mayBind = config?.editGuard.mode !== 'off' && command.replace(/["'\\]/g, '').includes('bind');
  if (!own && !mayBind) return undefined;
  const { askAboutBind, inspectCommand } = await import('./parsed-command.ts');
  const question = mayBind ? askAboutBind(command) : undefined;
  if (!own) return question;
  const { objection, changesOwn } = await inspectCommand(root, { command, cwd: folder, own: own.checkout });
  return (await applyBinding(root, caller, own, objection, changesOwn)) ?? question;
}

/** What the guard and the ledger say of a command, whichever entrance it came by. */
export async function judgeCommand(root: Root, request: CommandRequest): Promise<CommandJudgement> {
  const { config, fault } = configIn(root, request.folder);
  const selected = await select(request.command, config);
  try {
    return { selected, fault, objection: await guard(root, request, config) };
  } catch (error) {
    return { selected, fault: fault ?? error };
  }
}

/** For a command that has ended. The ledger knows whether it has a slot, so it is not parsed again. */
export const mayHaveSlot = (root: Root, command: string, folder: string): boolean =>
  mayBeSelected(command, configIn(root, folder).config);
