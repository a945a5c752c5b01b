// Searches in the test's own process, which is quicker than through a server.
import { setTimeout as sleep } from 'node:timers/promises';
import { refreshArguments } from '../../lib/code/background.ts';
import { refreshIndex } from '../../lib/code/index/refresh.ts';
import { describeSearch } from '../../lib/code/search/answer.ts';
import { searchCode } from '../../lib/code/search/search.ts';
import { treeAt } from '../../lib/code/tree.ts';
import type { Sandbox } from './sandbox.ts';
import { placesIn } from './serve.ts';

/** A file that has only just changed is always read. Tests of the index wait until its stamp is trusted. */
export const settle = () => sleep(80);

export async function indexed(box: Sandbox, top: string) {
  await settle();
  return refreshIndex(treeAt(box.root, top));
}

/** In a process of its own, which leaves no connection behind. */
export const refresh = (box: Sandbox, top: string) =>
  box.run(process.execPath, refreshArguments(treeAt(box.root, top)));

export const answer = async (box: Sandbox, top: string, query: string, { paths = [], limit = 1000 } = {}) =>
  describeSearch(await searchCode(box.root, top, { query, paths }), query, limit);

export const hits = async (...args: Parameters<typeof answer>) => placesIn(await answer(...args));
