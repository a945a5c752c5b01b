// git can copy notes by itself, but then loses them to a commit in another worktree, and repeats them in a squash.
import { join } from 'node:path';
import type { GitPlace } from '../checkout/git.ts';
import { readGitFile } from '../checkout/pointers.ts';
import { addToNotes } from './notes.ts';

/** What a rebase has done: the commits that it folded into others, and all that it took or built on. */
function readRebase(gitDir: string): { folded: Set<string>; met: Set<string> } {
  const done = readGitFile(join(gitDir, 'rebase-merge', 'done')) ?? '';
  const steps = [...done.matchAll(/^(\w+) (?:-[cC] )?([\da-f]{40,64})\b/gm)];
  const onto = ['rebase-merge', 'rebase-apply'].flatMap(
    (name) => readGitFile(join(gitDir, name, 'onto')) ?? [],
  );
  return {
    folded: new Set(steps.flatMap(([, verb = '', commit = '']) => (/^[sf]/.test(verb) ? commit : []))),
    met: new Set([...onto, ...steps.map(([, , commit = '']) => commit)]),
  };
}

/** Hands links on to rewritten commits. `rewritten` is post-rewrite's input, with an old and a new id in each line. */
export function carryLinks(place: GitPlace, command: string, gitDir: string, rewritten: string): void {
  const rebase = command === 'rebase' ? readRebase(gitDir) : undefined;
  const origins = new Map<string, string[]>();
  for (const [, before = '', after = ''] of rewritten.matchAll(/^([\da-f]+) ([\da-f]+)/gm)) {
    // git reports a skipped commit as rewritten to the one before it, in which it has no part.
    const isSkipped = rebase && !rebase.folded.has(before) && (origins.has(after) || rebase.met.has(after));
    if (!isSkipped) origins.set(after, [...(origins.get(after) ?? []), before]);
  }
  addToNotes(
    place,
    [...origins].map(([commit, from]) => ({ commit, lines: [], origins: from })),
  );
}
