// Marks that let a caller be told of something, or a checkout be looked at for it, only once.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EventSource } from '../../agents/contract/events.ts';
import { quickDigest } from '../../store/call-records.ts';
import { callerName, recordsFolder } from '../../store/cwd-records.ts';
import type { Root } from '../../store/root.ts';
import { makePrivateFolder } from '../../system/durable.ts';
import { exists } from '../../system/files.ts';

export type Listener = Pick<EventSource, 'caller' | 'install'>;

/** The plugin and `init` each keep their own marks, since only one of them is heard. */
export const markFile = (root: Root, { caller, install }: Listener, about: string[]): string =>
  join(recordsFolder(root), `${callerName(caller)}+@once-${quickDigest([install, about])}`);

/** False if the mark was there already, or the caller has no name to keep one under. */
export function markOnce(root: Root, listener: Listener, about: string[]): boolean {
  const file = markFile(root, listener, about);
  if (callerName(listener.caller) === undefined || exists(file)) return false;
  makePrivateFolder(recordsFolder(root));
  writeFileSync(file, '');
  return true;
}
