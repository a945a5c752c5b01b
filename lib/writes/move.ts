import * as v from 'valibot';
import { exists, isListed } from '../system/files.ts';
import { isSameFolder } from '../system/folder-identity.ts';
import { removeStaged } from './mirror.ts';
import { giveNameBack, isSetAside, moveTree, withoutInterrupts } from './move-tree.ts';
import { identitySchema, type Receipts } from './receipts.ts';
import { renameToFreeName, stagingName } from './staging.ts';
import { absolutePath, defineWrite } from './write.ts';

const schema = v.object({
  from: absolutePath,
  to: absolutePath,
  /** That of `from`. A plan has none for what an earlier write is to make, nor has the first release. */
  identity: v.optional(identitySchema),
  /** Set if the volume takes both paths for one, as macOS does with `App` and `app`. */
  respells: v.optional(v.literal(true)),
});

type Move = v.InferOutput<typeof schema>;

/** Whether the thing that is moved is at one end of the move. With no identity, the other end must be free. */
function isAt({ identity }: Move, path: string, otherEnd: string, receipts: Receipts): boolean {
  if (!exists(path)) return false;
  return receipts.made(path) || (identity ? isSameFolder(identity, path) : !exists(otherEnd));
}

/** Some systems take a rename between two spellings for none at all, so it goes by a third name. */
function respell(to: string): void {
  const between = stagingName(to, 'renaming');
  if (exists(to) && !isListed(to)) renameToFreeName(to, between);
  if (exists(between)) renameToFreeName(between, to);
}

export const move = defineWrite('move', schema, {
  summary: ({ from, to }) => `move ${from} -> ${to}`,
  paths: ({ from, to }) => [from, to],
  isInPlace: (data, receipts) =>
    isAt(data, data.to, data.from, receipts) && (!data.respells || isListed(data.to)),
  apply(data, context) {
    const { from, to } = data;
    if (data.respells) return withoutInterrupts(() => respell(to));
    return moveTree(from, to, () => isAt(data, to, from, context.receipts), context);
  },
  *undo(data, context) {
    const { from, to } = data;
    if (data.respells) return yield* withoutInterrupts(() => respell(from));
    const hasArrived = (): boolean => isAt(data, to, from, context.receipts);
    // A move across file systems that was killed is first taken back or, if it is too far on, finished.
    if (isSetAside(from) && (hasArrived() || !giveNameBack(from, to)))
      yield* moveTree(from, to, hasArrived, context);
    if (!isSetAside(to) && exists(from)) removeStaged(stagingName(to, 'partial'));
    const isBack = (): boolean => isAt(data, from, to, context.receipts) || (exists(from) && !exists(to));
    yield* moveTree(to, from, isBack, context);
  },
  laterWork(data, { receipts }) {
    const { from, to } = data;
    const isInTheWay = exists(from) && !isAt(data, from, to, receipts);
    return isInTheWay && (exists(to) || isSetAside(from) || isSetAside(to)) ? from : undefined;
  },
});
