import { createWriteStream, linkSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { removeAbandonedBeside, syncPath, temporaryBeside } from './durable.ts';
import { exists, isFolder } from './files.ts';
import { Refusal } from './refusal.ts';

function refuseTaken(file: string): void {
  if (exists(file))
    throw new Refusal(`${file} exists already, and is never overwritten. Name a path that is free.`);
}

/** Streams a private file that appears whole or not at all, and never in place of another. */
export async function writeNewFile(
  file: string,
  write: (output: NodeJS.WritableStream) => Promise<void>,
): Promise<void> {
  refuseTaken(file);
  if (!isFolder(dirname(file))) throw new Refusal(`Cannot write ${file}: ${dirname(file)} is not a folder.`);
  removeAbandonedBeside(file);
  const temporary = temporaryBeside(file);
  try {
    await write(createWriteStream(temporary, { mode: 0o600, flags: 'wx' }));
    syncPath(temporary);
    try {
      linkSync(temporary, file);
    } catch {
      // Unlike a rename a link never overwrites, but a USB stick may have no links.
      refuseTaken(file);
      renameSync(temporary, file);
    }
  } finally {
    rmSync(temporary, { force: true });
  }
  syncPath(dirname(file));
}
