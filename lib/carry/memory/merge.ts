// What happens when a memory arrives where one of its name is.
import { basename, join, parse } from 'node:path';
import { diffArrays } from 'diff';
import { sameContent } from '../../system/tree.ts';
import type { MemoryEdits } from './edits.ts';

export interface ArrivingMemory {
  /** Undefined if it is no text. */
  text: string | undefined;
  /** The file that it is now, and how to plan its way to a free path. Without them it has only its text. */
  file?: { path: string; sendTo(to: string): void };
}

const BOM = '\uFEFF';
const FRONT_MATTER = /^---\r?\n[^]*?\n---\r?\n/;

/** Each with its line end. */
export const linesOf = (text: string): string[] =>
  text === '' ? [] : text.replace(/\n?$/, '\n').split(/(?<=\n)/);

const isSameLine = (a: string, b: string): boolean => a.trimEnd() === b.trimEnd();

/** Our lines, and in their places those that only they have. Their front matter goes to the end, or keys would repeat. */
export function mergeTexts(ours: string, theirs: string): string {
  if (ours.startsWith(BOM)) return BOM + mergeTexts(ours.slice(1), theirs);
  if (theirs.startsWith(BOM)) return mergeTexts(ours, theirs.slice(1));
  const known = new Set(['', ...linesOf(ours).map((line) => line.trimEnd())]);
  const isNew = (line: string): boolean => !known.has(line.trimEnd());
  if (!linesOf(theirs).some(isNew)) return ours;
  const [ownHead = '', otherHead = ''] = [ours, theirs].map((text) => FRONT_MATTER.exec(text)?.[0]);
  const [own, other] = [linesOf(ours.slice(ownHead.length)), linesOf(theirs.slice(otherHead.length))];
  const body = diffArrays(own, other, { comparator: isSameLine }).flatMap(({ added, value }) =>
    // For a line that both have, the diff gives their spelling.
    added ? (value.some(isNew) ? value : []) : own.splice(0, value.length),
  );
  const otherHeadLines = ownHead === '' ? [] : linesOf(otherHead).filter(isNew);
  return [ownHead || otherHead, ...body, ...otherHeadLines].join('');
}

/** A file that is no text cannot be merged, and gets a name of its own. Returns whether it was sent. */
function keepBeside(edits: MemoryEdits, arriving: ArrivingMemory, to: string): boolean {
  const { dir, name, ext } = parse(to);
  const { file } = arriving;
  for (let number = 0, free = to; !file || !sameContent(file.path, edits.draft.sourceOf(free));) {
    free = join(dir, `${name}.carried${++number > 1 ? `-${number}` : ''}${ext}`);
    if (!edits.isFree(free)) continue;
    edits.draft.note(`Two memories clash, and both are kept: ${to} and ${basename(free)} beside it.`);
    return bringMemory(edits, arriving, free);
  }
  return false;
}

/** Plans to give `to` all that a memory says. Returns whether its file went there, and not only its text. */
export function bringMemory(edits: MemoryEdits, arriving: ArrivingMemory, to: string): boolean {
  const { text, file } = arriving;
  if (file && edits.isFree(to)) {
    file.sendTo(to);
    return true;
  }
  const ours = edits.isFree(to) || edits.isVacated(to) ? '' : edits.read(to);
  if (ours === undefined || text === undefined || (ours !== '' && !to.endsWith('.md') && ours !== text))
    return keepBeside(edits, arriving, to);
  const merged = ours === '' ? text : mergeTexts(ours, text);
  if (merged !== ours && merged !== text)
    edits.draft.note(`Two memories were merged, and ${to} now has the lines of both.`);
  edits.set(to, merged);
  return false;
}
