// Finds what was rewound in a transcript whose lines each name the one that they follow.
import { ANY_LINE, searchLines, storedExactly } from '../../../formats/json-lines-search.ts';
import type { Line, OpenFile } from '../../../formats/json-lines.ts';

/** Offsets in a file. */
export interface Span {
  start: number;
  end: number;
}

export interface Link {
  id: unknown;
  /** Null for a line that starts the conversation anew. Undefined for one that is never the first after a rewind. */
  parent: unknown;
  isPrompt: boolean;
}

type LinkOf = (line: Line) => Link | undefined;

function offsetOf(file: OpenFile, id: unknown, linkOf: LinkOf): number | undefined {
  if (typeof id !== 'string') return -1;
  for (const { line, start } of searchLines(file, { pattern: storedExactly(id) }))
    if (linkOf(line)?.id === id) return start;
  return undefined;
}

/** A rewind is a line that follows one from before the last prompt. Only the present turn's ids are held. */
export function rewoundSpans(file: OpenFile, linkOf: LinkOf): Span[] {
  const prompts: number[] = [];
  const jumps: { start: number; parent: unknown }[] = [];
  const turn = new Set<unknown>();
  let hasLinks = false;
  for (const { line, start } of searchLines(file, { pattern: ANY_LINE })) {
    const link = linkOf(line);
    if (!link) continue;
    const { id, parent, isPrompt } = link;
    hasLinks ||= typeof parent === 'string';
    if (hasLinks && parent !== undefined && !turn.has(parent)) jumps.push({ start, parent });
    if (isPrompt) {
      prompts.push(start);
      turn.clear();
    }
    turn.add(id);
  }
  const spans: Span[] = [];
  let reached = Infinity;
  for (const { start: end, parent } of jumps.reverse()) {
    if (end > reached) continue;
    // A line that was lost leaves the conversation in the order of the file.
    const branchPoint = offsetOf(file, parent, linkOf) ?? end;
    const start = prompts.find((prompt) => prompt > branchPoint) ?? end;
    if (start < end) spans.push({ start, end });
    reached = Math.min(branchPoint, end);
  }
  return spans;
}
