// A rewind copy has all of a file, however little of it a session changed. Those of private files stay behind.
import type { PackedFile, Relocation } from '../../agents/contract/relocation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import type { Root } from '../../store/root.ts';
import { plural } from '../../system/text.ts';

const MOST_NAMED = 5;

function named(files: Set<string>): string {
  const more = files.size - MOST_NAMED;
  return [...files].slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${plural(more, 'more file')}` : '');
}

/** The copies to pack with each session, and what to say of the others. */
export function chooseRewindCopies(
  root: Root,
  relocation: Relocation,
  sessions: Session[],
  privateAmong: (files: string[]) => Set<string>,
): { packed: Map<Session, PackedFile[]>; notes: string[] } {
  const copies = sessions.map((session) => ({
    session,
    all: relocation.rewindCopies?.(root, session) ?? [],
  }));
  const hidden = privateAmong(copies.flatMap(({ all }) => all.flatMap(({ original }) => original ?? [])));
  const shown = new Set<string>();
  const packed = new Map<Session, PackedFile[]>();
  for (const { session, all } of copies) {
    const left = all.filter(({ original = '' }) => hidden.has(original));
    for (const { original = '' } of left.length > 0 ? (relocation.shownWhole?.(session, left) ?? []) : [])
      shown.add(original);
    // A copy that no line names is of no use to a rewind, and may be of any file.
    packed.set(
      session,
      all.filter(({ original }) => original !== undefined && !hidden.has(original)),
    );
  }
  const notes = [
    hidden.size > 0 &&
      `Left out: the rewind copies of files that git ignores or that lie outside the project: ${named(hidden)}.`,
    shown.size > 0 &&
      `Warning: the bundle still has the whole of ${named(shown)}, because a transcript itself does.`,
  ];
  return { packed, notes: notes.filter((note) => note !== false) };
}
