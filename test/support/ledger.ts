import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.ts';

export const sha256 = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

/** One slot of an agent-comms owner guard. */
export function guardSlot(sequence: number, phase: number, registry: string) {
  const number = Buffer.alloc(8);
  number.writeBigUInt64BE(BigInt(sequence));
  const parts = [Buffer.from('ACRG\x01'), Buffer.alloc(16, 7), number, Buffer.from([phase])];
  const header = Buffer.concat([...parts, sha256('present\0', registry)]);
  return Buffer.concat([header, sha256('agent-comms/private-registry-guard/v1\0', header)]);
}

/** A private agent-comms root with 194 threads: 104 transcripts in it, 7 outside, and one archived source. */
export function agentCommsRoot(box: Sandbox, name = 'bus') {
  const root = box.folder(name);
  const threads = Array.from({ length: 194 }, (_, index) => {
    const folder = index < 104 ? join(root, 'sessions') : `${root}-2`;
    const file = index < 111 ? box.write(join(folder, `é ${index}.jsonl`), '{}\n') : null;
    return [`t${index}`, { worktree: box.dir, session_file: file, turn: 'BIG', cost: 'ZERO' }];
  });
  const python = (value) =>
    `${JSON.stringify(value, undefined, 2)}\n`
      .replaceAll('"BIG"', '9007199254740993')
      .replaceAll('"ZERO"', '0.0');
  const registry = python({ threads: Object.fromEntries(threads) });
  box.write(join(root, 'registry.json'), registry, 0o600);
  const guard = Buffer.concat([guardSlot(5, 2, registry), guardSlot(4, 2, 'earlier')]);
  box.write(join(root, '.registry-owner-guard'), guard, 0o600);
  const stats = fs.statSync(box.write(join(root, 'history/a/registry.json'), '{}'), { bigint: true });
  const source = {
    root: join(root, 'history/a'),
    original_root: box.path('retired'),
    snapshot_bus_identity: { device: 1, inode: 'BIG' },
    snapshot_registry_revision: 'SEAL',
    provenance: {
      threads: {
        a: { session_file: box.path('retired/a.jsonl') },
        b: { session_file: join(root, 'b.jsonl') },
      },
    },
  };
  box.write(join(root, 'history_sources.json'), python([source]).replace('"SEAL"', sealOf(stats)));
  return root;
}

export const sealOf = ({ dev, ino, size, mtimeNs, ctimeNs }: fs.BigIntStats) =>
  `{"identity": {"device": ${dev}, "inode": ${ino}}, "size": ${size}, "mtime_ns": ${mtimeNs}, "ctime_ns": ${ctimeNs}}`;

export const slotName = (index: number) => sha256(String(index)).toString('hex').slice(0, 32);

/** Writes agent-comms' file ledger over its three kinds of folder, and gives those. */
export function fileLedger(root: string, consumed: number, acknowledged: number) {
  const folders = ['sessions', 'imported_sessions', 'native-sessions/one'].map((parent) =>
    join(root, parent, 'selected-tool-ledger'),
  );
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
  for (let index = 0; index < consumed + acknowledged; index++) {
    const file = join(folders[index % 3], slotName(index));
    fs.writeFileSync(file, index === 0 ? '' : `call_${index}\n`);
    if (index >= consumed) fs.writeFileSync(`${file}.done`, `call_${index}\n`);
  }
  return folders;
}
