// What a carry has made. That a destination exists does not show that rootbound put it there; a receipt does.
import { appendFileSync } from 'node:fs';
import * as v from 'valibot';
import { parseLine } from '../formats/json.ts';
import { folderIdentity, isSameFolder } from '../system/folder-identity.ts';
import { LIMITS } from '../system/limits.ts';
import { readBytes } from '../system/read.ts';

export const identitySchema = v.object({
  device: v.string(),
  inode: v.string(),
  born: v.optional(v.string()),
});

const receiptSchema = v.object({
  version: v.literal(1),
  path: v.string(),
  madeMs: v.number(),
  ...identitySchema.entries,
});

type Receipt = v.InferOutput<typeof receiptSchema>;

export class Receipts {
  readonly #file: string;
  #known: Map<string, Receipt> | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  get #byPath(): Map<string, Receipt> {
    this.#known ??= new Map(
      (readBytes(this.#file, LIMITS.dataFile)?.toString().split('\n') ?? [])
        .map(parseLine)
        .flatMap((line) => (v.is(receiptSchema, line) ? [[line.path, line] as const] : [])),
    );
    return this.#known;
  }

  /** Records that `staged` is about to be renamed to `path`. Returns what must be durable before that. */
  record(staged: string, path: string): string[] {
    const receipt: Receipt = { version: 1, path, madeMs: Date.now(), ...folderIdentity(staged) };
    // The line before may have been torn by a full disk.
    appendFileSync(this.#file, `\n${JSON.stringify(receipt)}`, { mode: 0o600 });
    this.#byPath.set(path, receipt);
    return [staged, this.#file];
  }

  /** Whether what is at a path now is what this carry put there. */
  made(path: string): boolean {
    const receipt = this.#byPath.get(path);
    return receipt !== undefined && isSameFolder(receipt, path);
  }

  /** When the carry put something at a path, if it has. */
  madeMs(path: string): number | undefined {
    return this.#byPath.get(path)?.madeMs;
  }
}
