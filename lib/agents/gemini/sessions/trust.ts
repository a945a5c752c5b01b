// The client's files that have paths as keys.
import { dirname, join } from 'node:path';
import { contains } from '../../../paths/containment.ts';
import { type Shift, shifted, shiftOf } from '../../../paths/shift.ts';
import { namedFolder, type Root } from '../../../store/root.ts';
import type { Draft } from '../../../writes/draft.ts';
import type { JsonEdit } from '../../../writes/json-edits.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import { planJsonEdits } from '../../shared/json-file.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { geminiStores, projectsFile } from './store.ts';

type Rules = Record<string, unknown>;

const trustFiles = (root: Root): string[] =>
  root.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH
    ? [namedFolder(root.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH, root.env)]
    : geminiStores(root).map((store) => join(store, 'trustedFolders.json'));

/** As the client decides: the longest rule that covers the folder, where TRUST_PARENT covers the rule's parent. */
function isTrusted(rules: Rules, folder: string): boolean | undefined {
  const [longest] = Object.keys(rules)
    .filter((path) => contains(rules[path] === 'TRUST_PARENT' ? dirname(path) : path, folder))
    .sort((a, b) => b.length - a.length);
  return longest === undefined ? undefined : rules[longest] !== 'DO_NOT_TRUST';
}

function editsFor(rules: Rules, shifts: Shift[], from: string, draft: Draft): JsonEdit[] {
  const [shift, to, trusted] = [shiftOf(shifts, from), shifted(shifts, from), isTrusted(rules, from)];
  const isOwn = from in rules;
  // A folder may have its decision from a parent that stays behind.
  if (!shift || trusted === undefined || to in rules || (!isOwn && isTrusted(rules, to) === trusted))
    return [];
  if (trusted && !shift.trusted) {
    draft.note(`Gemini CLI's trust in ${from} stays behind. Name that path with --from to carry it.`);
    return [];
  }
  // Under another parent, TRUST_PARENT would cover folders that the user never trusted, and lose those that they did.
  const changesParent = rules[from] === 'TRUST_PARENT' && shifted(shifts, dirname(from)) !== dirname(to);
  const isSameRule = isOwn && !changesParent;
  if (isSameRule && shift.trusted && shift.mode === 'move') return [{ kind: 'rename-key', path: [from], to }];
  return [
    {
      kind: 'add-key',
      path: [to],
      value: isSameRule ? rules[from] : trusted ? 'TRUST_FOLDER' : 'DO_NOT_TRUST',
    },
  ];
}

export function carryGeminiTrust({ root, shifts: all, draft }: CarryOrder): void {
  const shifts = all.filter(({ removed }) => !removed);
  for (const file of shifts.length > 0 ? trustFiles(root) : []) {
    planJsonEdits(draft, { file, locked: true, hasComments: true }, (rules) =>
      [...new Set([...Object.keys(rules), ...shifts.map(({ from }) => from)])].flatMap((from) =>
        editsFor(rules, shifts, from, draft),
      ),
    );
  }
}

/** `newPaths` has the folders that took their slug along, by their old paths. */
export function renameIndexedSlugs(draft: Draft, store: string, newPaths: Map<string, string>): void {
  if (newPaths.size === 0) return;
  planJsonEdits(draft, { file: projectsFile(store), locked: true }, (index) =>
    [...newPaths]
      .filter(([from, to]) => from in recordField(index.projects) && !(to in recordField(index.projects)))
      .map(([from, to]) => ({ kind: 'rename-key', path: ['projects', from], to })),
  );
}
