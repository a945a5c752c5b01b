// Two projects have had one path, one after the other, and so one memory folder. This takes the first one's part out.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { MemoryStore } from '../../agents/contract/relocation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { listFolder } from '../../agents/shared/transcripts/session-files.ts';
import { startedMs } from '../detect/newcomer.ts';
import { INDEX, linkIn, mentionsIn } from './authors.ts';
import type { MemoryEdits } from './edits.ts';
import { type ArrivingMemory, bringMemory, linesOf } from './merge.ts';

export interface Succession {
  /** The sessions of the project that has left the path, and of the one that has come. */
  former: Session[];
  later: Session[];
  /** By this time the first had left. */
  leftMs: number;
}

/** Undefined: it cannot be told. */
type Owner = 'former' | 'later' | undefined;

function ownersIn(folder: string, store: MemoryStore, { former, later, leftMs }: Succession) {
  const sinceMs = Math.min(leftMs, ...later.map(startedMs));
  const files = listFolder(folder, '').map(({ name, path }) => ({
    name: name.slice(1),
    stats: statSync(path),
  }));
  const isTouched = files.some(({ stats }) => stats.mtimeMs > sinceMs);
  const [first, second] = [
    mentionsIn(store, isTouched ? former : []),
    mentionsIn(store, isTouched ? later : []),
  ];
  const ofFile = new Map(
    files.map(({ name, stats: { mtimeMs, birthtimeMs } }): [string, Owner] => {
      if (mtimeMs <= sinceMs) return [name, 'former'];
      // A client replaces a file when it writes it, so a late birth alone proves little.
      const isOld = birthtimeMs <= sinceMs || first.saw(name) || (second.saw(name) && !second.wrote(name));
      return [name, isOld ? undefined : 'later'];
    }),
  );
  function ofLine(line: string): Owner {
    const linked = ofFile.get(linkIn(line) ?? '');
    if (linked !== undefined) return linked;
    if (first.saw(line)) return 'former';
    return second.wrote(line) ? 'later' : undefined;
  }
  return { ofFile, ofLine };
}

/** Plans to leave only the later project's memory in a folder. Returns the former's, by name. The rest is set aside. */
export function takeFormerMemory(
  edits: MemoryEdits,
  store: MemoryStore,
  folder: string,
  succession: Succession,
): Map<string, ArrivingMemory> {
  const { draft } = edits;
  const { ofFile, ofLine } = ownersIn(folder, store, succession);
  const taken = new Map<string, ArrivingMemory>();
  for (const [name, owner] of ofFile) {
    const path = join(folder, name);
    const text = edits.read(path);
    const lines = name === INDEX && owner !== 'former' ? linesOf(text ?? '') : [];
    const filled = lines.filter((line) => line.trim() !== '');
    if (owner === 'later' && filled.every((line) => ofLine(line) !== 'former')) continue;
    const linesOwnedBy = (who: Owner): string | undefined =>
      filled.filter((line) => ofLine(line) === who).join('') || undefined;
    const whole =
      text === undefined
        ? { text, file: { path, sendTo: (to: string) => draft.transfer(path, to, false) } }
        : { text };
    if (text !== undefined) edits.set(path, linesOwnedBy('later'));
    if (owner === 'former') taken.set(name, whole);
    else if (linesOwnedBy('former')) taken.set(name, { text: linesOwnedBy('former') });
    if (owner === 'former' || (filled.length > 0 && !linesOwnedBy(undefined))) continue;
    const aside = join(`${folder}.unsorted`, name);
    bringMemory(edits, whole, aside);
    draft.note(
      `Set aside: ${aside}. Two projects have had one path and used this memory, and it cannot be told whose all of it is. Copy what you need back by hand.`,
    );
  }
  return taken;
}
