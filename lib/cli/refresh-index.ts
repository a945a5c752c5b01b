// Brings the code index up to date with one checkout. Started by post-checkout, the session hooks and `serve`.
import { refreshIndex } from '../code/index/refresh.ts';
import { treeAt } from '../code/tree.ts';
import { openRoot } from '../store/root.ts';
import { describeError } from '../system/refusal.ts';

async function refresh([root, checkout = '']: string[]): Promise<void> {
  await refreshIndex(treeAt(openRoot({ env: process.env, path: root }), checkout));
}

refresh(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(describeError(error));
  process.exitCode = 1;
});
