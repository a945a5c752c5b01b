import { gitBytes, type GitPlace } from '../checkout/git.ts';
import { asLines } from '../system/text.ts';

interface GitObject {
  id: string;
  content: Buffer;
}

/** Reads objects by any name that git knows, with one process. A name that leads nowhere gives undefined. */
export function readObjects(place: GitPlace, names: string[]): (GitObject | undefined)[] {
  const output = gitBytes(place, ['cat-file', '--batch', '--buffer'], { input: asLines(names) });
  let offset = 0;
  return names.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const [, id, size] = /^(\w+) \w+ (\d+)\n$/.exec(output.toString('latin1', offset, start)) ?? [];
    offset = id === undefined ? start : start + Number(size) + 1;
    return id === undefined ? undefined : { id, content: output.subarray(start, offset - 1) };
  });
}
