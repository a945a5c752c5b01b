// Compares two states of a transcript in JSON Lines by their turns, and works out what the earlier one lacks.
import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { chunksForward, type Line, type OpenFile, withOpenFile } from '../../../formats/json-lines.ts';
import { parseLine } from '../../../formats/json.ts';
import { withFile } from '../../../system/durable.ts';
import { lineBreakFor } from '../../../writes/append.ts';
import type { Draft } from '../../../writes/draft.ts';
import { extend } from '../../../writes/extend.ts';
import type { FromBundle, Placed } from '../../contract/relocation.ts';

/** A line's key if it is a turn. A line that repeats a key is none. */
export type TurnKey = (line: Line) => string | undefined;

export const digestOf = (value: unknown): string =>
  createHash('sha1').update(JSON.stringify(value)).digest('base64');

/** Each whole line from `start` on, with its line end. A last line that lacks one is whole if it parses. */
function* wholeLines(file: OpenFile, start = 0): Generator<Buffer> {
  let pieces: Buffer[] = [];
  for (const chunk of chunksForward(file, start)) {
    let at = 0;
    for (let end; (end = chunk.indexOf(10, at) + 1) > 0; at = end) {
      yield Buffer.concat([...pieces, chunk.subarray(at, end)]);
      pieces = [];
    }
    pieces.push(chunk.subarray(at));
  }
  const last = Buffer.concat(pieces).toString();
  if (parseLine(last)) yield Buffer.from(`${last}\n`);
}

export function* wholeLinesIn(path: string, size: number): Generator<Buffer> {
  const descriptor = openSync(path, 'r');
  try {
    yield* wholeLines({ descriptor, size, modifiedMs: 0 });
  } finally {
    closeSync(descriptor);
  }
}

/** Each turn's key, and the offset at which its line ends. */
function turnEnds(file: OpenFile, keyOf: TurnKey): Map<string, number> {
  const ends = new Map<string, number>();
  let offset = 0;
  for (const line of wholeLines(file)) {
    offset += line.length;
    const key = keyOf(parseLine(line.toString()) ?? {});
    if (key !== undefined && !ends.has(key)) ends.set(key, offset);
  }
  return ends;
}

/** With `size`, only those in that many bytes. */
export const turnsIn = (path: string, keyOf: TurnKey, size?: number): string[] =>
  withOpenFile(path, (file) => [...turnEnds({ ...file, size: size ?? file.size }, keyOf).keys()]);

/** The lines of `theirs` that `ours` lacks: those after the last shared turn, less the ones that both go on with. */
function* missingLines(
  ours: OpenFile,
  theirs: OpenFile,
  { keyOf, hasHeader, inherited }: Extension,
): Generator<Buffer> {
  const [own, other] = [turnEnds(ours, keyOf), turnEnds(theirs, keyOf)];
  const keys = [...other.keys()];
  const firstNew = keys.findIndex((key) => !own.has(key) && !inherited?.has(key));
  const last = keys[(firstNew === -1 ? keys.length : firstNew) - 1];
  const startIn = (file: OpenFile, ends: Map<string, number>): number =>
    ends.get(last ?? '') ??
    (hasHeader ? ((wholeLines(file).next().value as Buffer | undefined)?.length ?? 0) : 0);
  let following: Generator<Buffer> | undefined = wholeLines(ours, startIn(ours, own));
  for (const line of wholeLines(theirs, startIn(theirs, other))) {
    if ((following?.next().value as Buffer | undefined)?.equals(line)) continue;
    following = undefined;
    yield line;
  }
}

interface Extension {
  /** The file here as it is now, its path when the write is made, and the one from the bundle. */
  files: { local: string; to: string; arriving: string };
  keyOf: TurnKey;
  /** Whether the first line is a header, which differs between machines. */
  hasHeader: boolean;
  /** Turns that the transcript here has from other files. */
  inherited?: Set<string>;
  /** Changes each line that is appended. */
  adjust?: (line: Buffer) => Buffer | string;
  /** What follows the new turns, such as the lines that bind the session to this machine. */
  ending?: () => string;
}

/** Plans to append the turns that only the arriving transcript has. */
export function appendTurns(draft: Draft, placed: Placed<FromBundle>, extension: Extension): void {
  const { files, adjust, ending } = extension;
  const tail = placed.keptFile();
  withOpenFile(files.local, (ours) => {
    withFile(tail, 'wx', (descriptor) => {
      writeFileSync(descriptor, lineBreakFor(ours));
      withOpenFile(files.arriving, (theirs) => {
        for (const line of missingLines(ours, theirs, extension))
          writeFileSync(descriptor, adjust?.(line) ?? line);
      });
      writeFileSync(descriptor, ending?.() ?? '');
    });
    const modifiedMs = Math.max(placed.session.modifiedMs, ours.modifiedMs);
    draft.add(extend({ file: files.to, size: ours.size, wasModifiedMs: ours.modifiedMs, tail, modifiedMs }));
  });
}

/** The `files` for the turns of a session's own transcript. */
export const transcriptsOf = ({ onto, transcript, session }: Placed<FromBundle>): Extension['files'] => ({
  local: onto?.transcript ?? transcript,
  to: transcript,
  arriving: session.transcript,
});
