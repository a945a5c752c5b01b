import { writeDurable } from './durable.ts';
import { LIMITS } from './limits.ts';
import { readText } from './read.ts';

/** Edits a file that has no lock, and keeps its time. If someone saves it meanwhile, the edit is made again on theirs. */
export function editText(file: string, edit: (text: string) => string | undefined): void {
  for (;;) {
    const before = readText(file, LIMITS.dataFile);
    const after = before === undefined ? undefined : edit(before);
    if (after === undefined || after === before) return;
    const onlyIf = (): boolean => readText(file, LIMITS.dataFile) === before;
    if (writeDurable(file, after, { keepTime: true, onlyIf })) return;
  }
}
