// A prompt history that is one file of JSON Lines for all projects.
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Line } from '../../../formats/json-lines.ts';
import { isRecord, parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { addLines } from '../../../writes/add-lines.ts';
import type { PromptHistory } from '../../contract/relocation.ts';
import { asJsonLines } from './session-files.ts';

export const readPromptLines = (file: string): Line[] =>
  (readBytes(file, LIMITS.dataFile)?.toString().split('\n') ?? []).map(parseLine).filter(isRecord);

export const promptsInFile = (fileIn: (root: Root) => string): Pick<PromptHistory, 'read' | 'add'> => ({
  read: (root) => readPromptLines(fileIn(root)),
  add(order, _, prompts) {
    const [{ draft }, file, lines] = [order, fileIn(order.root), order.keptFile()];
    writeFileSync(lines, asJsonLines(prompts), { mode: 0o600 });
    draft.ensureFolder(dirname(file));
    draft.add(addLines({ file, lines, count: prompts.length, isNew: !draft.isTaken(file) }));
  },
});
