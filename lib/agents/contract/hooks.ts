import type { Shift } from '../../paths/shift.ts';
import type { Caller } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import type { Environment } from '../../system/environment.ts';
import type { CommandOutcome, HookEvent, HookReply, HookScript } from './events.ts';
import type { SettingsAsFound } from '../shared/hooks/hook-settings.ts';

export type HookPayload = Record<string, unknown>;

/** Translates between a client and the hooks. Every hook loads every codec, so keep it small. */
export interface HookCodec {
  agent: string;
  parse(script: HookScript, payload: HookPayload, env: Environment): HookEvent;
  /** What the hook prints, as JSON. The payload is empty if it could not be read. */
  answer(reply: HookReply, payload: HookPayload): object;
}

export interface LoggedCommand {
  caller: Caller;
  callId: string;
  startedMs: number;
}

/** Reads from transcripts how a command ended, for when no hook reports it. */
export interface CommandLog {
  /** Empty if the caller is not this agent's, or keeps no transcript. */
  files(root: Root, caller: Caller): string[];
  /** Undefined while the files hold no result for the call. */
  outcome(files: string[], command: LoggedCommand): CommandOutcome | undefined;
}

/** What `init` wants in a client's settings. */
export interface HookPlan {
  /** Runs a script by name, as in `LAUNCHER pre-shell --agent=NAME`. */
  launcher: string;
}

/** Keeps, from `init` to `uninstall`, what a settings file was like before. */
export interface SettingsMemory {
  read(): SettingsAsFound | undefined;
  write(found: SettingsAsFound | undefined): void;
}

export interface InstalledHooks {
  state: 'absent' | 'outdated' | 'current';
  /** Whether rootbound's plugin brings hooks too. */
  plugin: boolean;
}

/** Something that keeps installed hooks from working, and that only the user can change. */
export interface HookObstacle {
  message: string;
  /** The words of a command that mends it, or shows what there is to decide. */
  next: string[];
}

/** Puts the hooks in, checks them and takes them out. `install` and `remove` return whether they changed anything. */
export interface HookSetup {
  file(root: Root): string;
  /** The key of `install.json` that holds its `SettingsMemory`. An added client's is kept under `agents`. */
  memoryKey?: 'settings';
  /** Refuses, with nothing written, if `install` would fail. */
  check(root: Root, plan: HookPlan): void;
  install(root: Root, plan: HookPlan, memory: SettingsMemory): boolean;
  /** `file` is where they were put, which may have been in another environment. */
  remove(root: Root, memory: SettingsMemory, file: string): boolean;
  inspect(root: Root, launcher: string): InstalledHooks;
  /** For sessions that start in these folders. */
  obstacles(root: Root, folders: string[]): HookObstacle[];
  /** What the user must know if the installed hooks are now replaced or removed. */
  noteOnChange?(root: Root): string | undefined;
  /** The content of hooks/hooks.json, for the client whose plugin this package is. */
  pluginFile?(): object;
}

/** How a client's hooks are understood, answered and installed. */
export interface HooksPart {
  codec: HookCodec;
  setup: HookSetup;
  /** The folder that owns the transcript that an event names. */
  transcriptOwner(transcript: string): string | undefined;
  /** Whether a transcript's place alone shows that it is a copy's own, whatever its lines say. */
  isFiledUnderCopy?(transcript: string, launchFolder: string, copy: Pick<Shift, 'from' | 'to'>): boolean;
}
