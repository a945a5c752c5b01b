// Works out which lines each of a session's edits brought, as against those that it only kept.
import type { FileChange, FileEvent } from '../../agents/contract/conversation.ts';
import { diffLines, newAmong, positionsOf, splitLines } from './lines.ts';

/** A piece of a file as an edit left it. */
export interface Hunk {
  lines: string[];
  added: boolean[];
  removed: string[];
  /** The lines that it took out, each joined to the line above it and to the line below. */
  cuts?: string[];
  /** Its first line was the file's. */
  startsFile?: boolean;
  /** Set if it may start and end within a line. `everywhere`: it was put in several places. */
  fragment?: { everywhere: boolean };
}

export interface FileEdit {
  path: string;
  timeMs: number;
  hunks: Hunk[];
}

const CONTEXT_LINES = 5;

/** A line with each of its neighbours, which tells it from its twins. */
export const pairsAround = (lines: string[], index: number): string[] => [
  ...(index > 0 ? [`${lines[index - 1]}\n>${lines[index]}`] : []),
  ...(index < lines.length - 1 ? [`>${lines[index]}\n${lines[index + 1]}`] : []),
];

function cutsIn(patch: string[]): string[] {
  const old = patch.filter((line) => !line.startsWith('+'));
  const lines = old.map((line) => line.slice(1));
  return old.flatMap((line, index) => (line.startsWith('-') ? pairsAround(lines, index) : []));
}

/** A diff shows a last line as changed when it only gains a line end. */
function withLastLineKept(patch: string[]): string[] {
  const last = patch.findLastIndex((line) => !line.startsWith('+'));
  const text = patch[last]?.startsWith('-') ? patch[last].slice(1) : undefined;
  const again = text === undefined ? -1 : patch.indexOf(`+${text}`, last);
  return again === -1 ? patch : patch.with(again, ` ${text}`).toSpliced(last, 1);
}

function patchHunk(given: string[]): Hunk {
  const patch = withLastLineKept(given);
  const kept = patch.filter((line) => !line.startsWith('-'));
  const lines = kept.map((line) => line.slice(1));
  const removed = patch.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
  const gone = positionsOf(removed);
  const signs = kept.map((line) => line[0] ?? ' ').join('');
  const added = [...signs.matchAll(/(\++)|[^+]/g)].flatMap(({ 1: run, index }) =>
    run ? newAmong(lines.slice(index, index + run.length), gone) : [false],
  );
  return {
    lines,
    cuts: cutsIn(patch),
    startsFile: patch.every((line) => line.startsWith('+')),
    added,
    removed: removed.filter((line) => gone.get(line)?.pop() !== undefined),
  };
}

function hunkBetween(before: string, after: string): Hunk {
  const lines = splitLines(after);
  const { added, removed } = diffLines(splitLines(before), lines);
  const start = Math.max(0, added.indexOf(true) - CONTEXT_LINES);
  const end = added.lastIndexOf(true) + 1 + CONTEXT_LINES;
  return { lines: lines.slice(start, end), added: added.slice(start, end), removed, startsFile: start === 0 };
}

/** `seen` is what the agent knows of the file, oldest first. It is brought up to date. */
function hunksOf(change: FileChange, seen: string[]): Hunk[] {
  switch (change.kind) {
    case 'read': {
      seen.push(change.text);
      return [];
    }
    case 'touch': {
      return [];
    }
    case 'patch': {
      const hunks = change.hunks.map(patchHunk);
      for (const { lines } of hunks) seen.push(lines.join('\n'));
      return hunks;
    }
    case 'write': {
      const known = seen.splice(0, seen.length, change.text);
      const hunk = hunkBetween(known.join('\n'), change.text);
      return [known.length === 1 ? hunk : { ...hunk, removed: [] }];
    }
    case 'replace': {
      const { before, after, everywhere } = change;
      const fragment = { ...hunkBetween(before, after), startsFile: false, fragment: { everywhere } };
      const index = seen.findLastIndex((text) => text.includes(before));
      const around = seen[index];
      const result = around?.[everywhere ? 'replaceAll' : 'replace'](before, () => after) ?? after;
      seen[index === -1 ? seen.length : index] = result;
      return around === undefined ? [fragment] : [hunkBetween(around, result), fragment];
    }
  }
}

export function editsIn(events: FileEvent[]): FileEdit[] {
  const seen = new Map<string, string[]>();
  return events.flatMap((event) => {
    const { path, timeMs } = event;
    const texts = seen.get(path) ?? [];
    seen.set(path, texts);
    const hunks = hunksOf(event, texts);
    return hunks.length > 0 ? [{ path, timeMs, hunks }] : [];
  });
}
