// The owner guard of a private root: two slots of 94 bytes that vouch for the bytes of registry.json.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeDurable } from '../../system/durable.ts';
import { exists, realPath } from '../../system/files.ts';
import { LIMITS } from '../../system/limits.ts';
import { pause } from '../../system/process.ts';
import { readBytes } from '../../system/read.ts';
import { isRefusal, Refusal } from '../../system/refusal.ts';

interface GuardSlot {
  index: number;
  rootId: Buffer;
  sequence: bigint;
  committed: boolean;
  digest: Buffer;
}

interface Guard {
  older: GuardSlot;
  newer: GuardSlot;
}

const MAGIC = Buffer.from('ACRG\x01', 'latin1');
const [ROOT_ID, SEQUENCE, PHASE, DIGEST, CHECKSUM, SLOT_SIZE] = [5, 21, 29, 30, 62, 94];
const [PENDING, COMMITTED] = [1, 2];
const LAST_SEQUENCE = 2n ** 63n - 1n;
const COPY_ATTEMPTS = 100;

export const registryFile = (folder: string): string => join(folder, 'registry.json');
export const guardFile = (folder: string): string => join(folder, '.registry-owner-guard');

const sha256 = (prefix: string, bytes: Buffer | string): Buffer =>
  createHash('sha256').update(`${prefix}\0`).update(bytes).digest();

const checksumOf = (header: Buffer): Buffer => sha256('agent-comms/private-registry-guard/v1', header);

const digestOf = (registry: Buffer | string | undefined): Buffer =>
  registry === undefined ? sha256('absent', '') : sha256('present', registry);

const mismatch = (file: string, cause: string): Refusal =>
  new Refusal(`The owner guard ${file} does not match: ${cause}. Let agent-comms check this root first.`);

function encode({ rootId, sequence, committed, digest }: GuardSlot): Buffer {
  const header = Buffer.concat([MAGIC, rootId, Buffer.alloc(DIGEST - SEQUENCE), digest]);
  header.writeBigUInt64BE(sequence, SEQUENCE);
  header[PHASE] = committed ? COMMITTED : PENDING;
  return Buffer.concat([header, checksumOf(header)]);
}

export function decodeGuard(bytes: Buffer, file: string): Guard {
  if (bytes.length !== 2 * SLOT_SIZE)
    throw mismatch(file, `it has ${bytes.length} bytes, not ${2 * SLOT_SIZE}`);
  const decode = (index: number): GuardSlot => {
    const stored = bytes.subarray(index * SLOT_SIZE, (index + 1) * SLOT_SIZE);
    const slot = {
      index,
      rootId: stored.subarray(ROOT_ID, SEQUENCE),
      sequence: stored.readBigUInt64BE(SEQUENCE),
      committed: stored[PHASE] === COMMITTED,
      digest: stored.subarray(DIGEST, CHECKSUM),
    };
    // Encoding it again checks the magic, the version, the phase and the checksum at once.
    if (!encode(slot).equals(stored))
      throw mismatch(file, `slot ${index + 1} is damaged, or of another version`);
    return slot;
  };
  const [first, second] = [decode(0), decode(1)];
  const [older, newer] = first.sequence < second.sequence ? [first, second] : [second, first];
  if (!older.rootId.equals(newer.rootId)) throw mismatch(file, 'its slots name different roots');
  if (newer.sequence !== older.sequence + 1n) throw mismatch(file, 'its sequences are not adjacent');
  if (newer.sequence >= LAST_SEQUENCE) throw mismatch(file, 'it has run out of sequences');
  return { older, newer };
}

function readGuard(folder: string): Guard | undefined {
  const bytes = readBytes(guardFile(folder), LIMITS.pointerFile);
  return bytes && decodeGuard(bytes, guardFile(folder));
}

/** Refuses unless the root has no guard, or one that vouches for this registry. */
export function checkGuard(folder: string, registry: Buffer | string | undefined): void {
  const newer = readGuard(folder)?.newer;
  if (newer && !newer.committed) throw mismatch(guardFile(folder), 'an update of the registry is pending');
  if (newer && !newer.digest.equals(digestOf(registry))) {
    throw mismatch(guardFile(folder), `it vouches for other content than that of ${registryFile(folder)}`);
  }
}

/** Replaces the registry in the guard's three steps. It finishes an update that was killed between them. */
export function writeGuardedRegistry(folder: string, before: string, after: string): void {
  const writeRegistry = (): void => {
    if (after !== before) writeDurable(registryFile(folder), after, { keepTime: true });
  };
  const guard = readGuard(folder);
  if (!guard) return writeRegistry();
  // The file is replaced, not written into, so that a copy made with hard links leaves its original alone.
  const write = (...slots: GuardSlot[]): void => {
    const bytes = Buffer.concat(slots.sort((a, b) => a.index - b.index).map(encode));
    writeDurable(guardFile(folder), bytes, { keepTime: true });
  };
  const { older, newer } = guard;
  const current = (newer.committed ? [newer] : [newer, older]).find(({ digest }) =>
    digest.equals(digestOf(before)),
  );
  if (!current) throw mismatch(guardFile(folder), `${registryFile(folder)} has changed behind it`);
  if (newer.committed && after === before) return undefined;
  const kept = { ...current, committed: true };
  if (current === newer && after === before) return write(older, kept);
  const next = { ...kept, index: 1 - kept.index, sequence: kept.sequence + 1n, digest: digestOf(after) };
  write(kept, { ...next, committed: false });
  writeRegistry();
  return write(kept, next);
}

/** A copy can catch the registry and its guard on different sides of an update. This copies both until they agree. */
export function recopyGuardedRegistry(original: string, copy: string): void {
  const files = [guardFile, registryFile];
  if (!files.every((file) => exists(file(copy)) && realPath(file(copy)) === file(copy))) return;
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    try {
      return checkGuard(copy, readBytes(registryFile(copy), LIMITS.dataFile));
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
    pause(Math.random() * 10);
    const contents = files.map((file) => ({
      file: file(copy),
      bytes: readBytes(file(original), LIMITS.dataFile),
    }));
    for (const { file, bytes } of contents) if (bytes) writeDurable(file, bytes, { keepTime: true });
  }
}
