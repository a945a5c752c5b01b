import * as v from 'valibot';
import { exists } from '../system/files.ts';
import { moveTree, removeTree, stagingName } from './tree.ts';
import { absolutePath, defineWrite } from './write.ts';

export const move = defineWrite('move', v.object({ from: absolutePath, to: absolutePath }), {
  summary: ({ from, to }) => `move ${from} -> ${to}`,
  paths: ({ from, to }) => [from, to],
  apply: ({ from, to }, context) => moveTree(from, to, context.progress),
  async undo({ from, to }, context) {
    // A move across file systems that was killed is finished or abandoned first.
    if (exists(stagingName(from, 'leaving'))) await moveTree(from, to, context.progress);
    removeTree(stagingName(to, 'partial'));
    await moveTree(to, from, context.progress);
  },
  laterWork: ({ from, to }) => (exists(from) && exists(to) ? from : undefined),
});
