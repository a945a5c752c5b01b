// What the hook knew about one MCP call, left for the server that is about to receive it.
import { lstatSync, readFileSync, renameSync, rmdir, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isRecord, parseLine, refuseNewerVersion } from '../formats/json.ts';
import { makePrivateFolder, temporaryWriter, writeAtomic } from '../system/durable.ts';
import { namesIn } from '../system/files.ts';
import { errorCode, unlessMissing } from '../system/refusal.ts';
import { isPlainName } from '../system/text.ts';
import { type Caller, callerName, recordsFolder } from './cwd-records.ts';
import type { Root } from './root.ts';

const CALL_RECORD_LIFE_MS = 3_600_000;
/** Every read of a resource has the same id, so a record that no server took must not be in the way for long. */
const READ_RECORD_LIFE_MS = 10_000;

interface CallRecord extends Caller {
  /** The client's process id. */
  client: number | undefined;
  cwd: string;
  /** As the client names it, such as `mcp__files__read_file`. */
  tool: string;
  digest: string;
}

export interface StoredCallRecord extends CallRecord {
  file: string;
  writtenAt: number;
  /** It stands for a call that must be refused. */
  disputed: boolean;
}

/** No session id starts with this. */
const CALL_PREFIX = '@';
const READ_PREFIX = 'resource.';
const DISPUTED_PREFIX = 'disputed+';

const callFolder = (root: Root, callId: string): string => join(recordsFolder(root), CALL_PREFIX + callId);

/** For JSON.stringify, so that equal values give equal text. */
export const sortKeys = (_: string, value: unknown): unknown =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

const PRIME = 0x9e_37_79_b9_7f_4a_7c_55n;

/**
 * Tells values apart by the remainder of their JSON, read as one number. Loading node:crypto, or a loop hot
 * enough to start the optimising compiler, would each cost a hook more than all its other work.
 */
export const quickDigest = (value: unknown): string =>
  (BigInt(`0x${Buffer.from(JSON.stringify(value, sortKeys)).toString('hex')}`) % PRIME).toString(16);

/** The client sends no id with `resources/read`, so the URI has to serve as one. */
export const resourceReadId = (uri: unknown): string => READ_PREFIX + quickDigest([uri]);

/** Ids are reused, so each caller and input has a file of its own. A hook that runs twice writes the same one. */
export function recordCall(root: Root, callId: string, record: CallRecord): void {
  const caller = callerName(record);
  if (caller === undefined || !isPlainName(callId)) return;
  const folder = callFolder(root, callId);
  const file = join(folder, quickDigest([record.client, caller, record.tool, record.digest]));
  const write = (): true => {
    makePrivateFolder(folder);
    writeAtomic(file, JSON.stringify({ version: 1, ...record }));
    return true;
  };
  // Whoever uses the last record under this id removes the folder.
  if (!unlessMissing(write)) write();
}

function readRecord(folder: string, name: string): StoredCallRecord | undefined {
  const file = join(folder, name);
  const writtenAt = lstatSync(file).mtimeMs;
  const { version, client, sessionId, agentId, cwd, tool, digest } =
    parseLine(readFileSync(file, 'utf8')) ?? {};
  refuseNewerVersion(version, 1, file);
  if (!isPlainName(sessionId) || typeof cwd !== 'string') return undefined;
  return {
    client: typeof client === 'number' ? client : undefined,
    sessionId,
    agentId: isPlainName(agentId) ? agentId : undefined,
    cwd,
    tool: String(tool),
    digest: String(digest),
    file,
    writtenAt,
    disputed: name.startsWith(DISPUTED_PREFIX),
  };
}

/** Every client's records under one id, the newest first. */
export function readCallRecords(root: Root, callId: string): StoredCallRecord[] {
  if (!isPlainName(callId)) return [];
  const folder = callFolder(root, callId);
  const life = callId.startsWith(READ_PREFIX) ? READ_RECORD_LIFE_MS : CALL_RECORD_LIFE_MS;
  return namesIn(folder)
    .filter((name) => temporaryWriter(name) === undefined)
    .flatMap((name) => unlessMissing(() => readRecord(folder, name)) ?? [])
    .filter(({ writtenAt }) => Date.now() - writtenAt <= life)
    .sort((a, b) => b.writtenAt - a.writtenAt);
}

function removeIfEmpty(folder: string): void {
  try {
    unlessMissing(() => rmdirSync(folder));
  } catch (error) {
    if (errorCode(error) !== 'ENOTEMPTY') throw error;
  }
}

const TIDY_AFTER_MS = 250;
const usedFolders: string[] = [];

/** Removing a folder is the slowest step, so no call waits for it. It fails if another record is in there. */
function tidyLater(folder: string): void {
  if (usedFolders.push(folder) > 1) return;
  setTimeout(() => {
    for (const used of usedFolders.splice(0)) rmdir(used, () => {});
  }, TIDY_AFTER_MS);
}

/** Uses a record up. False if another process was first. */
export function claimCallRecord({ file }: StoredCallRecord): boolean {
  tidyLater(dirname(file));
  return unlessMissing(() => (unlinkSync(file), true)) ?? false;
}

/** Gives the record a name that its caller's next hook will not write over. */
export function disputeCallRecord({ file, disputed }: StoredCallRecord): void {
  const name = DISPUTED_PREFIX + quickDigest([file, Math.random()]);
  if (!disputed) unlessMissing(() => renameSync(file, join(dirname(file), name)));
}

interface CallPruning {
  olderThanMs?: number | undefined;
  dryRun?: boolean;
}

/** Drops the records of calls that no server took, and returns their number. */
export function pruneCallRecords(root: Root, { olderThanMs, dryRun }: CallPruning = {}): number {
  const cutoff = Date.now() - (olderThanMs ?? CALL_RECORD_LIFE_MS);
  const isStale = (path: string): boolean =>
    (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < cutoff;
  let count = 0;
  for (const name of namesIn(recordsFolder(root)).filter((entry) => entry.startsWith(CALL_PREFIX))) {
    const folder = join(recordsFolder(root), name);
    const stale = namesIn(folder)
      .map((entry) => join(folder, entry))
      .filter(isStale);
    count += stale.length;
    if (dryRun) continue;
    for (const file of stale) rmSync(file, { force: true });
    if (stale.length > 0 || isStale(folder)) removeIfEmpty(folder);
  }
  return count;
}
