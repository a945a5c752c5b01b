// How a client deletes old sessions, and how to stop it.
import type { Root } from '../../store/root.ts';
import type { Session } from './sessions.ts';

export interface CleanupPeriod {
  /** The settings file that sets it, or that would. */
  file: string;
  /** How long an unused session is kept. Infinity if the client deletes none. */
  days: number;
  /** Set if no file has the setting, and this is the client's own default. */
  isDefault?: true;
  /** The setting's value, if that is no number of days. */
  written?: string | undefined;
}

export interface Cleanup {
  /** The client's name and its setting's, for messages. */
  client: string;
  setting: string;
  defaultDays: number;
  /** What the user's settings say, or the default. Undefined if this user does not have the client. */
  userPeriod(root: Root): CleanupPeriod | undefined;
  /** The setting that wins over the user's when the client starts in this folder. */
  projectPeriod(folder: string): CleanupPeriod | undefined;
  /** Whether a start deletes only that folder's sessions, and not every project's. */
  isPerFolder?: boolean;
  /** The moment from which the client counts a session's age. */
  lastUsedMs(session: Session): number;
  /** Raises the user's period to `days`, and never lowers it. Returns whether that changed anything. */
  keep(root: Root, days: number): boolean;
  /** Takes out the user's other limits on sessions, such as on their number. Returns whether there were any. */
  liftOtherLimits?(root: Root): boolean;
  /** Takes the period out of the user's settings, so that the default holds again. */
  reset(root: Root): void;
}
