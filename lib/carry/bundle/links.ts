// The commit links of a bundle's sessions.
import * as v from 'valibot';
import { type GitPlace, gitText, placeAt } from '../../checkout/git.ts';
import { linkLine, mergeNotes } from '../../commits/links.ts';
import { addToNotes, NOTES_REF, readNotes } from '../../commits/notes.ts';
import type { Root } from '../../store/root.ts';
import { asLines, plural } from '../../system/text.ts';
import type { Draft } from '../../writes/draft.ts';
import { absolutePath, defineWrite } from '../../writes/write.ts';
import type { Manifest } from './manifest.ts';

const schema = v.object({
  project: absolutePath,
  /** The notes' commit before this, if there was one. */
  before: v.optional(v.string()),
  additions: v.array(v.object({ commit: v.string(), lines: v.array(v.string()) })),
});

type Additions = v.InferOutput<typeof schema>['additions'];

function lacking(place: GitPlace, additions: Additions): { tip: string | undefined; additions: Additions } {
  const { tip, notes } = readNotes(
    place,
    additions.map(({ commit }) => commit),
  );
  const isLacking = ({ commit, lines }: Additions[number]): boolean =>
    mergeNotes([notes.get(commit) ?? '', ...lines]) !== notes.get(commit);
  return { tip, additions: additions.filter(isLacking) };
}

export const addLinks = defineWrite('commit-links', schema, {
  summary: ({ additions }) => `link ${plural(additions.length, 'commit')} to sessions, in ${NOTES_REF}`,
  paths: () => [],
  apply: ({ project, additions }, { root }) =>
    addToNotes(
      placeAt(root, project),
      additions.map((addition) => ({ ...addition, origins: [] })),
    ),
  undo({ project, before, additions }, { root, note }) {
    const place = placeAt(root, project);
    const { tip, additions: missing } = lacking(place, additions);
    if (tip === undefined || missing.length > 0) return;
    if (gitText(place, ['rev-parse', `${tip}^@`]) !== (before ?? ''))
      return note(`The imported links stay in ${NOTES_REF}, since more commits have been linked there.`);
    gitText(place, ['update-ref', ...(before === undefined ? ['-d', NOTES_REF] : [NOTES_REF, before]), tip]);
  },
});

export function planLinks(root: Root, project: string, links: Manifest['links'], draft: Draft): void {
  const place = placeAt(root, project);
  const byCommit = new Map<string, string[]>();
  for (const { commit, ...link } of links)
    byCommit.set(commit, [...(byCommit.get(commit) ?? []), linkLine(link)]);
  // Unlike `cat-file`, this fetches nothing in a partial clone.
  const args = ['rev-list', '--no-walk', '--missing=allow-any', '--ignore-missing', '--stdin'];
  const present = new Set(gitText(place, args, { input: asLines([...byCommit.keys()]) }).split('\n'));
  const known = [...byCommit]
    .filter(([commit]) => present.has(commit))
    .map(([commit, lines]) => ({ commit, lines }));
  if (known.length < byCommit.size)
    draft.note(
      `Not linked: ${plural(byCommit.size - known.length, 'commit')} that this clone does not have. Fetch, and import again.`,
    );
  const { tip, additions } = lacking(place, known);
  if (additions.length > 0) draft.add(addLinks({ project, before: tip, additions }));
}
