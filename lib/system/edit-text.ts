import { replaceFile, replaceNow } from './durable.ts';
import type { Steps } from './flush.ts';
import { LIMITS } from './limits.ts';
import { readText } from './read.ts';

type Edit = (text: string) => string | undefined;

/** Edits a file that has no lock, and keeps its time. If someone saves it meanwhile, the edit is made again on theirs. */
export function* editTextInSteps(file: string, edit: Edit): Steps<boolean> {
  for (;;) {
    const before = readText(file, LIMITS.dataFile);
    const after = before === undefined ? undefined : edit(before);
    if (after === undefined || after === before) return false;
    const onlyIf = (): boolean => readText(file, LIMITS.dataFile) === before;
    if (yield* replaceFile(file, after, { keepTime: true, onlyIf })) return true;
  }
}

export const editText = (file: string, edit: Edit): void =>
  void replaceNow(file, editTextInSteps(file, edit));
