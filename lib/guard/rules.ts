// The rules that a call meets once its place is right.
import type { Objection } from '../agents/contract/events.ts';
import type { Config } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import type { Call } from './call.ts';
import type { Claim } from './claim.ts';
import { judgeOwnership } from './owner/rule.ts';
import { refuseSharedConfig } from './shared-config.ts';
import { refuseUnreadCommand } from './unread-command.ts';
import { askAboutSettings } from './settings.ts';

export interface RuleContext {
  root: Root;
  call: Call;
  /** In the project where the caller stands or, outside one, in the first that the call changes. */
  claim: Claim | undefined;
  /** That of the caller's own checkout. Each rule applies `editGuard` by itself. */
  config: Config;
}

export type Rule = (context: RuleContext) => Objection | undefined | Promise<Objection | undefined>;

/**
 * Every call meets each of these, so one with much code loads it only when it has something to look at.
 * The owner's comes last, since it notes a stash entry that is about to be made.
 */
export const RULES: Rule[] = [refuseUnreadCommand, refuseSharedConfig, askAboutSettings, judgeOwnership];
