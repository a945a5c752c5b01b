import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { type Binding, bindingFile, bindingLine, bindingsFolder, readBindings } from './bindings.ts';
import type { Caller } from './cwd-records.ts';
import type { Root } from './root.ts';

/** Replaces the caller's binding in that project. An id that is not a plain name writes nothing. */
export function writeBinding(root: Root, caller: Caller, binding: Binding): void {
  const file = bindingFile(root, caller);
  if (file === undefined) return;
  const others = readBindings(root, caller).filter(({ project }) => project !== binding.project);
  makePrivateFolder(bindingsFolder(root));
  writeDurable(file, [...others, binding].map(bindingLine).join(''), { mode: 0o600 });
}
