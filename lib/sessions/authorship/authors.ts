// Chooses, among the edits of a file, those behind a change to it.
import type { Session } from '../../agents/contract/sessions.ts';
import { keyOf, weightOf } from './lines.ts';
import { type FileVersion, linesFrom } from './placement.ts';
import type { RecordedEdit } from './recorded-edits.ts';

export interface ChangedFile {
  version: FileVersion;
  /** The indexes of the lines that are asked about. */
  lines: number[];
  /** Whether the question is what a commit changed, and not who wrote a line. */
  isCommit?: boolean;
  /** The keys of the lines that the change took out. */
  removed: string[];
  /** The version that the change began from. */
  previous(): FileVersion;
  /** The first version committed after a moment, and the last, if there were any before this change. */
  committedSince(timeMs: number): { first: FileVersion; last: FileVersion } | undefined;
}

interface Circumstances {
  /** When the change was first committed, and when last. An amend or a squash lies between. */
  authoredMs: number;
  committedMs: number;
  isLinked: (session: Session) => boolean;
  /** Whether an edit was made in the checkout that has the change, or in which it was committed. */
  isHere: (edit: RecordedEdit) => boolean;
}

interface Candidate {
  edit: RecordedEdit;
  lines: Set<number>;
  /** How many lines of the file it brought. */
  size: number;
  /** How much of what the edit brought is in the file, from 0 to 1. */
  fit: number;
}

const placed = (
  { hunks }: RecordedEdit,
  version: FileVersion,
  wasCut?: (pair: string) => boolean,
): number[] => [...new Set(hunks.flatMap((hunk) => linesFrom(hunk, version, wasCut)))];

/**
 * The lines of an edit that were committed and then taken out: whoever brought them back, it was not this edit. And
 * for a commit, those that were there before it.
 */
function spentKeys(edit: RecordedEdit, file: ChangedFile): Set<string | undefined> {
  const versions = file.committedSince(edit.timeMs);
  if (!versions) return new Set();
  const keysIn = (version: FileVersion): (string | undefined)[] =>
    placed(edit, version).map((line) => version.keys[line]);
  const [first, kept] = [keysIn(versions.first), new Set(keysIn(versions.last))];
  return new Set(file.isCommit ? [...first, ...kept] : first.filter((key) => !kept.has(key)));
}

/** What an edit put within a line, if it was no more than that. */
function inlineReplacement({
  hunks,
}: RecordedEdit): { before: string; after: string; everywhere: boolean } | undefined {
  const { fragment, removed: [before] = [], lines: [after, second] = [] } = hunks.at(-1) ?? {};
  return fragment && before && after && second === undefined ? { before, after, ...fragment } : undefined;
}

/**
 * Anyone may use a name that an edit brought, or change the rest of its line. So where that is likely, a line is the
 * edit's only if it is known from before: as it is, or as it was without the replacements.
 */
function isAccountedFor(line: number, edit: RecordedEdit, edits: RecordedEdit[], file: ChangedFile): boolean {
  const replacement = inlineReplacement(edit);
  if (!replacement || !(replacement.everywhere || file.committedSince(edit.timeMs))) return true;
  let text = file.version.lines[line] ?? '';
  const keys = new Set([keyOf(text)]);
  for (const { before, after } of edits.flatMap((each) => inlineReplacement(each) ?? []).reverse()) {
    if (!text.includes(after)) continue;
    text = text.replaceAll(after, () => before);
    keys.add(keyOf(text));
  }
  return (
    [...keys].some((key) => file.previous().positions.has(key)) ||
    edits.some(
      ({ timeMs, hunks }) =>
        !(timeMs > edit.timeMs) && hunks.some(({ lines }) => lines.some((known) => keys.has(keyOf(known)))),
    )
  );
}

function candidatesFor(edits: RecordedEdit[], file: ChangedFile): Candidate[] {
  const asked = new Set(file.lines);
  const askedKeys = new Set(file.lines.map((line) => file.version.keys[line]));
  const cutBy = new Map<string, RecordedEdit[]>();
  for (const edit of edits)
    for (const pair of edit.hunks.flatMap(({ cuts = [] }) => cuts))
      if (!cutBy.get(pair)?.push(edit)) cutBy.set(pair, [edit]);
  return edits.flatMap((edit) => {
    const wasCut = (pair: string): boolean =>
      cutBy.get(pair)?.some((later) => later.timeMs > edit.timeMs && later.path === edit.path) ?? false;
    const brought = edit.hunks
      .filter(({ fragment }, index) => !fragment || index === 0)
      .flatMap(({ lines, added }) => lines.filter((_, index) => added[index]));
    const mayMatch =
      edit.hunks.some(({ fragment }) => fragment) || brought.some((line) => askedKeys.has(keyOf(line)));
    const found = mayMatch ? placed(edit, file.version, wasCut) : [];
    if (!found.some((line) => asked.has(line))) return [];
    const spent = spentKeys(edit, file);
    const lines = new Set(
      found.filter(
        (line) =>
          asked.has(line) && !spent.has(file.version.keys[line]) && isAccountedFor(line, edit, edits, file),
      ),
    );
    return [{ edit, lines, size: found.length, fit: Math.min(1, found.length / (brought.length || 1)) }];
  });
}

/**
 * Of one session's edits the last counts. Between sessions a link decides, then the checkout. In one checkout the fit
 * and the time follow. Between checkouts the time says nothing, so unless more of one edit is there, it is a tie.
 */
function winners(candidates: Candidate[], { authoredMs, isLinked, isHere }: Circumstances): RecordedEdit[] {
  type Order = (a: Candidate, b: Candidate) => number;
  const byTime: Order = ({ edit: a }, { edit: b }) =>
    Number(a.timeMs <= authoredMs) - Number(b.timeMs <= authoredMs) || a.timeMs - b.timeMs;
  const byEvidence: Order = ({ edit: a }, { edit: b }) =>
    Number(isLinked(a.session)) - Number(isLinked(b.session)) || Number(isHere(a)) - Number(isHere(b));
  // A fork repeats the edits of its original, which is usually left behind.
  const byOrigin: Order = ({ edit: { session: a } }, { edit: { session: b } }) =>
    Number(!a.auxiliary) - Number(!b.auxiliary) || b.modifiedMs - a.modifiedMs;
  const bestOfEach = (all: Candidate[], order: Order, key: (edit: RecordedEdit) => unknown): Candidate[] => [
    ...new Map(all.toSorted(order).map((candidate) => [key(candidate.edit), candidate])).values(),
  ];
  const ofCheckouts = bestOfEach(
    bestOfEach(candidates, byTime, ({ session }) => session),
    (a, b) => byEvidence(a, b) || a.fit - b.fit || byTime(a, b) || byOrigin(a, b),
    ({ path }) => path,
  );
  const beats = (a: Candidate, b: Candidate): boolean =>
    (byEvidence(a, b) || Number(a.size > b.size && a.fit > b.fit)) > 0;
  return ofCheckouts
    .filter((candidate) => !ofCheckouts.some((other) => beats(other, candidate)))
    .map(({ edit }) => edit);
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
    byText.set(text, [...(byText.get(text) ?? []), { edit, lines: new Set(), size: 0, fit: 1 }]);
  }
  return [...byText.values()];
}

/** `isTie`: an edit in another checkout explains the same lines just as well. */
export type MatchingEdit = RecordedEdit & { isTie: boolean };

/** The edits behind a change to a file. */
export function editsBehind(
  edits: RecordedEdit[],
  file: ChangedFile,
  circumstances: Circumstances,
): MatchingEdit[] {
  const earlier = edits.filter(({ timeMs }) => !(timeMs > circumstances.committedMs));
  const candidates = candidatesFor(earlier, file);
  const rivals = [
    ...file.lines.map((line) => candidates.filter(({ lines }) => lines.has(line))),
    ...deletions(earlier, file),
  ];
  const groups = rivals.map((group) => winners(group, circumstances));
  const certain = new Set(groups.flatMap((group) => (group.length === 1 ? group : [])));
  return [...new Set(groups.flat())].map((edit) => ({ ...edit, isTie: !certain.has(edit) }));
}
