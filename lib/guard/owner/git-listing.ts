// `git add $(git diff --name-only)` names no file, and takes as many as `git add -u`.
import type { FileKind, Run } from '../../shell/effects.ts';
import { parseOptions } from '../../shell/options.ts';
import { isKnown, SOME_FILE } from '../../shell/text.ts';
import { realPath } from '../../system/files.ts';

interface Listing {
  folder: string;
  kinds: FileKind[];
  pathspecs: string[];
}

/** Any other option may narrow the list. */
const PLAIN_OPTION = /^(--|-z|-[mo]+|--(name-only|cached|staged|modified|others|exclude-standard))$/;

function listingBy({ words, cwd }: Run): Listing | undefined {
  const [program, verb, ...args] = words;
  const isPlain = args.every((word) => !word.startsWith('-') || PLAIN_OPTION.test(word));
  if (program !== 'git' || !isPlain || ![cwd, ...args].every(isKnown)) return undefined;
  const options = parseOptions(args, {});
  const { operands, afterDashes = [] } = options;
  const listing = (kinds: FileKind[], pathspecs: string[]): Listing => ({
    folder: realPath(cwd),
    kinds,
    pathspecs: pathspecs.length > 0 ? pathspecs : ['.'],
  });
  if (verb === 'ls-files') {
    const kinds: FileKind[] = options.has('-m --modified') ? ['modified'] : [];
    return listing(options.has('-o --others') ? [...kinds, 'untracked'] : kinds, operands);
  }
  const commits = operands.slice(0, operands.length - afterDashes.length).join();
  if (verb !== 'diff' || !options.has('--name-only') || !['', 'HEAD'].includes(commits)) return undefined;
  if (options.has('--cached --staged')) return listing(['staged'], afterDashes);
  return listing(commits === 'HEAD' ? ['staged', 'modified'] : ['modified'], afterDashes);
}

/** The uncommitted files that git lists, if one command alone gets such a list, and gets it unfiltered. */
export function gitListingIn(runs: Run[]): Listing | undefined {
  const programs = runs.filter(({ words }) => words[0] !== 'xargs');
  const [user, ...others] = programs.filter(({ words }) => words.includes(SOME_FILE));
  const source = user && others.length === 0 ? programs[programs.indexOf(user) - 1] : undefined;
  return source && source.cwd === user?.cwd ? listingBy(source) : undefined;
}
