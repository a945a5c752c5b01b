// Commands find the main checkout by asking git. These are its answers, read from its files.
import { join, relative } from 'node:path';
import { type Checkout, findCheckout } from '../checkout/checkout.ts';
import { branchOf, listCheckouts, repositoryOf } from '../checkout/project.ts';

function revParse(checkout: Checkout, folder: string, args: string[]): string | undefined {
  const { kind, path, gitDir, commonDir } = checkout;
  const question = args.filter((word) => word !== '--path-format=absolute').join(' ');
  const isRelative =
    kind === 'main' && gitDir === join(path, '.git') && !args.includes('--path-format=absolute');
  if (question === '--show-toplevel') return path;
  if (question === '--git-common-dir') return isRelative ? relative(folder, commonDir) || '.' : commonDir;
  if (question === '--git-dir') return isRelative && folder === path ? '.git' : gitDir;
  return question === '--absolute-git-dir' ? gitDir : undefined;
}

/** Commit ids are made up, since they are no part of any path. */
function listWorktrees(checkout: Checkout, isPorcelain: boolean): string | undefined {
  const checkouts = listCheckouts(repositoryOf(checkout));
  if (checkouts[0]?.kind !== 'main') return undefined;
  const entries = checkouts.map((one) => {
    const [id, branch] = ['0000000', branchOf(one)];
    return isPorcelain
      ? `worktree ${one.path}\nHEAD ${id}\n${branch ? `branch refs/heads/${branch}` : 'detached'}\n`
      : `${one.path}  ${id} ${branch ? `[${branch}]` : '(detached HEAD)'}`;
  });
  return entries.join('\n');
}

export function askGit(folder: string, [verb, ...args]: string[]): string | undefined {
  const isListing = verb === 'worktree' && /^list( --porcelain)?$/.test(args.join(' '));
  const asksBranch = verb === 'branch' && args.join(' ') === '--show-current';
  const checkout = isListing || asksBranch || verb === 'rev-parse' ? findCheckout(folder) : undefined;
  if (!checkout || checkout.kind === 'bare') return undefined;
  if (asksBranch) return `${branchOf(checkout) ?? ''}\n`;
  const answer = isListing ? listWorktrees(checkout, args.length > 1) : revParse(checkout, folder, args);
  return answer === undefined ? undefined : `${answer}\n`;
}
