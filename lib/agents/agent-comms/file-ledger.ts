// agent-comms' ledger: `<slot>` holds the call id once it is consumed, and `<slot>.done` once it is acknowledged.
import { closeSync, openSync, readdirSync, readSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bindLocation, resolveLocation } from '../../paths/location.ts';
import { syncPath } from '../../system/durable.ts';
import { isFolder, namesIn } from '../../system/files.ts';
import { Refusal, unlessMissing } from '../../system/refusal.ts';
import type { FileSlot } from '../contract/foreign-root.ts';

const FOLDER = 'selected-tool-ledger';
const DONE = '.done';
const SLOT_FILE = /^[0-9a-fA-F]{32}(\.done)?$/;
const CONTENT = /^([\w-]{1,128}\n)?$/;
const PROGRESS_EVERY = 4096;

/** Real paths. A folder that a symlink puts outside the root is refused: its files would be deleted. */
export function ledgerFolders(root: string): string[] {
  const native = namesIn(join(root, 'native-sessions')).map((name) => join('native-sessions', name));
  const folders = ['sessions', 'imported_sessions', ...native.sort()]
    .map((parent) => join(parent, FOLDER))
    .filter((path) => isFolder(join(root, path)))
    .map((path) => resolveLocation(bindLocation({ path }, root)));
  return [...new Set(folders)];
}

/** One byte more than the longest content, so that a longer file is noticed without being read. */
const buffer = Buffer.alloc(130);

function readCallId(file: string): string {
  const descriptor = openSync(file, 'r');
  try {
    const content = buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
    if (!CONTENT.test(content)) throw new Refusal(`${file} does not hold a call id and one newline.`);
    return content.slice(0, -1);
  } finally {
    closeSync(descriptor);
  }
}

function slotFileNames(folder: string): Set<string> {
  const names = new Set<string>();
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isFile() && SLOT_FILE.test(entry.name)) names.add(entry.name);
    else if (entry.name !== '.DS_Store') {
      throw new Refusal(
        `${join(folder, entry.name)} is not a slot's file. Move it out of the ledger's folder.`,
      );
    }
  }
  return names;
}

/** Reads every slot, and refuses files that contradict each other. */
export function readFileSlots(folders: string[], progress: (text: string) => void): FileSlot[] {
  const slots: FileSlot[] = [];
  for (const folder of folders) {
    const names = slotFileNames(folder);
    for (const name of names) {
      const file = `${folder}/${name}`;
      if (name.endsWith(DONE)) {
        if (names.has(name.slice(0, -DONE.length))) continue;
        throw new Refusal(`${file} is an orphan: it acknowledges a slot that was never consumed.`);
      }
      const [callId, acknowledged] = [readCallId(file), names.has(name + DONE)];
      if (acknowledged && (readCallId(file + DONE) !== callId || callId === '')) {
        throw new Refusal(`${file}${DONE} does not hold the call id that consumed ${file}.`);
      }
      slots.push({ folder, slot: name, callId, acknowledged });
      if (slots.length % PROGRESS_EVERY === 0) progress(`Read ${slots.length} slots`);
    }
  }
  return slots;
}

/** In this order a crash can leave a slot without its `.done`, but never a `.done` without its slot. */
export function deleteFileSlots(slots: FileSlot[], progress: (text: string) => void): void {
  const folders = new Set(slots.map(({ folder }) => folder));
  let deleted = 0;
  for (const suffix of [DONE, '']) {
    for (const { folder, slot, acknowledged } of slots) {
      if (suffix === DONE && !acknowledged) continue;
      unlessMissing(() => unlinkSync(`${folder}/${slot}${suffix}`));
      if (++deleted % PROGRESS_EVERY === 0) progress(`Deleted ${deleted} files`);
    }
    for (const folder of folders) syncPath(folder);
  }
}
