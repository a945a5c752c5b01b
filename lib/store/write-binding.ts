import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, replaceFile, replaceNow } from '../system/durable.ts';
import type { Steps } from '../system/flush.ts';
import { type Binding, bindingFile, bindingLine, readBindingFile } from './bindings.ts';
import type { Caller } from './cwd-records.ts';
import type { Root } from './root.ts';

export function* replaceBindingFile(file: string, bindings: Binding[]): Steps<boolean> {
  if (bindings.length === 0) {
    rmSync(file, { force: true });
    return false;
  }
  makePrivateFolder(dirname(file));
  return yield* replaceFile(file, bindings.map(bindingLine).join(''), { mode: 0o600 });
}

/** Replaces the caller's binding in that project. An id that is not a plain name writes nothing. */
export function writeBinding(root: Root, caller: Caller, binding: Binding): void {
  const file = bindingFile(root, caller);
  if (file === undefined) return;
  const others = readBindingFile(file).filter(({ project }) => project !== binding.project);
  replaceNow(file, replaceBindingFile(file, [...others, binding]));
}
