import * as v from 'valibot';
import { readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { type Root, statePath } from '../store/root.ts';
import { writeDurable } from '../system/durable.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { LIMITS } from '../system/limits.ts';
import { isRefusal } from '../system/refusal.ts';

const settingsAsFound = v.object({
  blank: v.optional(v.nullable(v.string())),
  keys: v.array(v.string()),
  madeFolder: v.optional(v.string()),
});

const installRecord = v.object({
  version: v.literal(1),
  release: v.string(),
  /** The name of a folder in `runtime/`. */
  runtime: v.pipe(v.string(), v.regex(/^\d[\w.+-]*$/)),
  node: v.string(),
  settings: v.optional(settingsAsFound),
  /** The other clients that have been set up, each with the files that were given its hooks. */
  agents: v.optional(v.record(v.string(), v.record(v.string(), settingsAsFound))),
  /** The outermost folder that had to be made for the link. */
  linkFolder: v.optional(v.string()),
  /** The clients whose period for old sessions `init` has set by default, and `uninstall` may so take back. */
  periodsSet: v.optional(v.array(v.string())),
});

export type InstallRecord = v.InferOutput<typeof installRecord>;

export const installRecordFile = (root: Root): string => statePath(root, 'install.json');

/** A damaged record counts as none, since `init` can write it again. */
export function readInstallRecord(root: Root): InstallRecord | undefined {
  const file = installRecordFile(root);
  let stored: Record<string, unknown> | undefined;
  try {
    stored = readJsonObject(file, LIMITS.configFile);
    return stored && parseWith(installRecord, stored, file);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    refuseNewerVersion(stored?.version, 1, file);
    return undefined;
  }
}

/** Stores some of the record's fields, and keeps the others. Returns whether that changed anything. */
export function updateInstallRecord(root: Root, fields: Partial<InstallRecord>): boolean {
  const file = installRecordFile(root);
  const text = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;
  return withFolderLock(file, () => {
    const before = readInstallRecord(root);
    const after = text({ version: 1, ...before, ...fields });
    if (after !== text(before)) writeDurable(file, after);
    return after !== text(before);
  });
}
