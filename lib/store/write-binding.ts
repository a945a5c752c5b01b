import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { type Binding, bindingFile, bindingLine, readBindingFile } from './bindings.ts';
import type { Caller } from './cwd-records.ts';
import type { Root } from './root.ts';

export function writeBindingFile(file: string, bindings: Binding[]): void {
  if (bindings.length === 0) return rmSync(file, { force: true });
  makePrivateFolder(dirname(file));
  writeDurable(file, bindings.map(bindingLine).join(''), { mode: 0o600 });
}

/** Replaces the caller's binding in that project. An id that is not a plain name writes nothing. */
export function writeBinding(root: Root, caller: Caller, binding: Binding): void {
  const file = bindingFile(root, caller);
  if (file === undefined) return;
  writeBindingFile(file, [
    ...readBindingFile(file).filter(({ project }) => project !== binding.project),
    binding,
  ]);
}
