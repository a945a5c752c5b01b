// Chooses, among the edits of a file, those behind a change to it.
import type { Session } from '../../agents/contract/sessions.ts';
import { keyOf, weightOf } from './lines.ts';
import { type FileVersion, linesFrom } from './placement.ts';
import type { RecordedEdit } from './recorded-edits.ts';

export interface ChangedFile {
  version: FileVersion;
  /** The indexes of the lines that are asked about. */
  lines: number[];
  /** The keys of the lines that the change took out. */
  removed: string[];
  /** The first version committed after a moment, and the last, if there were any before this change. */
  committedSince(timeMs: number): { first: FileVersion; last: FileVersion } | undefined;
}

export interface Circumstances {
  /** When the change was first committed, and when last. An amend or a squash lies between. */
  authoredMs: number;
  committedMs: number;
  isLinked: (session: Session) => boolean;
  /** Whether an edit was made in the checkout that has the change. Only known while that is not committed. */
  isHere: (edit: RecordedEdit) => boolean;
}

interface Candidate {
  edit: RecordedEdit;
  lines: Set<number>;
  /** How much of what the edit brought is in the file, from 0 to 1. */
  fit: number;
}

const placed = ({ hunks }: RecordedEdit, version: FileVersion): number[] => [
  ...new Set(hunks.flatMap((hunk) => linesFrom(hunk, version))),
];

/** The lines of an edit that were committed and then taken out. Whoever brought them back, it was not this edit. */
function undoneKeys(edit: RecordedEdit, file: ChangedFile): Set<string | undefined> {
  const versions = file.committedSince(edit.timeMs);
  if (!versions) return new Set();
  const keysIn = (version: FileVersion): (string | undefined)[] =>
    placed(edit, version).map((line) => version.keys[line]);
  const kept = new Set(keysIn(versions.last));
  return new Set(keysIn(versions.first).filter((key) => !kept.has(key)));
}

function candidatesFor(edits: RecordedEdit[], file: ChangedFile): Candidate[] {
  const asked = new Set(file.lines);
  const askedKeys = new Set(file.lines.map((line) => file.version.keys[line]));
  return edits.flatMap((edit) => {
    const brought = edit.hunks
      .filter(({ fragment }, index) => !fragment || index === 0)
      .flatMap(({ lines, added }) => lines.filter((_, index) => added[index]));
    const mayMatch =
      edit.hunks.some(({ fragment }) => fragment) || brought.some((line) => askedKeys.has(keyOf(line)));
    const found = mayMatch ? placed(edit, file.version) : [];
    if (!found.some((line) => asked.has(line))) return [];
    const undone = undoneKeys(edit, file);
    const lines = new Set(found.filter((line) => !undone.has(file.version.keys[line])));
    return [{ edit, lines, fit: Math.min(1, found.length / (brought.length || 1)) }];
  });
}

/** Of one session's edits the last counts. Between sessions a link decides, then the place, the fit and the time. */
function winner(
  candidates: Candidate[],
  { authoredMs, isLinked, isHere }: Circumstances,
): RecordedEdit | undefined {
  const byTime = ({ edit: a }: Candidate, { edit: b }: Candidate): number =>
    Number(a.timeMs <= authoredMs) - Number(b.timeMs <= authoredMs) || a.timeMs - b.timeMs;
  const lastOfEach = new Map(
    candidates.toSorted(byTime).map((candidate) => [candidate.edit.session, candidate]),
  );
  return [...lastOfEach.values()]
    .sort(
      (a, b) =>
        Number(isLinked(a.edit.session)) - Number(isLinked(b.edit.session)) ||
        Number(isHere(a.edit)) - Number(isHere(b.edit)) ||
        a.fit - b.fit ||
        byTime(a, b) ||
        // A fork repeats the edits of its original, which is usually left behind.
        b.edit.session.modifiedMs - a.edit.session.modifiedMs,
    )
    .at(-1)?.edit;
}

/** Edits that only took lines out, all of which the change took out too. */
function deletions(edits: RecordedEdit[], file: ChangedFile): Candidate[][] {
  const gone = new Set(file.removed);
  const byText = new Map<string, Candidate[]>();
  for (const edit of gone.size > 0 ? edits : []) {
    const keys = edit.hunks
      .find(({ added, removed }) => !added.includes(true) && removed.some(weightOf))
      ?.removed.map(keyOf);
    if (!keys?.every((key) => gone.has(key) || weightOf(key) === 0)) continue;
    // Had an earlier commit taken the edit, the lines would have been missing from it.
    const next = file.committedSince(edit.timeMs)?.first;
    if (next && !keys.every((key) => next.positions.has(key))) continue;
    const text = keys.join('\n');
    byText.set(text, [...(byText.get(text) ?? []), { edit, lines: new Set(), fit: 1 }]);
  }
  return [...byText.values()];
}

/** The edits behind a change to a file. */
export function editsBehind(
  edits: RecordedEdit[],
  file: ChangedFile,
  circumstances: Circumstances,
): RecordedEdit[] {
  const earlier = edits.filter(({ timeMs }) => !(timeMs > circumstances.committedMs));
  const candidates = candidatesFor(earlier, file);
  const rivals = [
    ...file.lines.map((line) => candidates.filter(({ lines }) => lines.has(line))),
    ...deletions(earlier, file),
  ];
  return [...new Set(rivals.flatMap((group) => winner(group, circumstances) ?? []))];
}
