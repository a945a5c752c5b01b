// `git notes` overwrites a ref that another process has just moved. fast-import moves it only forward, so a
// writer that loses the race fails, reads again and loses nothing. No lock is left behind by a kill.
import { gitBytes, type GitPlace, gitText } from '../checkout/git.ts';
import { pause } from '../system/process.ts';
import { asLines } from '../system/text.ts';
import { mergeNotes } from './links.ts';

export const NOTES_REF = 'refs/notes/rootbound';

/** Attempts in a row in which nobody else moved the ref either. Then it is no race, but a fault. */
const MAX_STALLED_RETRIES = 8;

/** The git command that shows each commit on its input with only rootbound's note. */
export const SHOW_NOTES =
  `log --no-walk --ignore-missing --stdin --no-show-signature --encoding=UTF-8 --no-notes --notes=${NOTES_REF}`.split(
    ' ',
  );

/** The notes of some commits, and the ref as it was no later than they were read: git resolves its input first. */
export function readNotes(
  place: GitPlace,
  commits: string[],
): { tip?: string | undefined; notes: Map<string, string> } {
  const notes = new Map(commits.map((commit) => [commit, '']));
  const output = gitText(place, [...SHOW_NOTES, '-z', '--format=%H %N'], {
    input: asLines([NOTES_REF, ...commits]),
  });
  let tip: string | undefined;
  for (const [, id = '', note = ''] of output.matchAll(/([\da-f]+) ([^\0]*)\0/g)) {
    if (notes.has(id)) notes.set(id, mergeNotes([note]));
    else tip = id;
  }
  return { tip, notes };
}

interface NoteAddition {
  commit: string;
  lines: string[];
  /** Commits whose links this one takes over. */
  origins: string[];
}

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;

function importStream(tip: string | undefined, notes: [commit: string, text: string][]): string {
  return [
    `commit ${NOTES_REF}\ncommitter rootbound <> now\n${data('Link commits to sessions\n')}`,
    tip ? `from ${tip}\n` : '',
    ...notes.map(([commit, text]) => `N inline ${commit}\n${data(text)}`),
  ].join('');
}

/** Each commit may be named once. */
export function addToNotes(place: GitPlace, additions: NoteAddition[]): void {
  const commits = [...new Set(additions.flatMap(({ commit, origins }) => [commit, ...origins]))];
  let [stalled, lastTip]: [number, string | undefined] = [0, undefined];
  for (;;) {
    const { tip, notes } = readNotes(place, commits);
    const changed = additions.flatMap(({ commit, lines, origins }): [string, string][] => {
      const text = mergeNotes([...[...origins, commit].map((id) => notes.get(id) ?? ''), ...lines]);
      return text === notes.get(commit) ? [] : [[commit, text]];
    });
    if (changed.length === 0) return;
    try {
      gitBytes(place, ['fast-import', '--quiet', '--date-format=now'], { input: importStream(tip, changed) });
      return;
    } catch (error) {
      [stalled, lastTip] = [tip === lastTip ? stalled + 1 : 0, tip];
      if (stalled === MAX_STALLED_RETRIES) throw error;
      pause(Math.random() * 50);
    }
  }
}
