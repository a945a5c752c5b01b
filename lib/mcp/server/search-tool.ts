import * as z from 'zod';
import { describeSearch, hitCount, hitLines } from '../../code/search/answer.ts';
import { searchCode } from '../../code/search/search.ts';
import { plural, printable } from '../../system/text.ts';
import type { Tool } from './call.ts';
import { withCheckoutNote, placeOf } from './place.ts';
import { defineTool, pathInput } from './tool.ts';

export const searchTool: Tool = defineTool({
  description:
    'Searches the checkout or worktree that you are working in, uncommitted changes included. ' +
    'Definitions come first, then uses. Ignored and binary files are left out.',
  readOnly: true,
  input: {
    query: z
      .string()
      .describe(
        'An identifier (whole word), an exact phrase, or a regular expression as /pattern/ or /pattern/i.',
      ),
    paths: z.array(pathInput).max(100).default([]).describe('Files, folders or globs to search in.'),
    limit: z.int().min(1).max(1000).default(30).describe('The most hits to show.'),
    force: z.boolean().default(false).describe('Answer in full even if this repeats a recent search.'),
  },
  async run({ query, paths, limit, force }, call) {
    const { root, repeats } = call.service;
    const place = await placeOf(call, { paths, readOnly: true });
    const result = await searchCode(root, place.path, { query, paths, signal: call.signal });
    const count = hitCount(result);
    const counts = result.index.kind !== 'refreshing' && result.left === 0 && !call.signal.aborted;
    const hits = JSON.stringify([count, hitLines(result, limit), result.unread]);
    const earlier = counts ? repeats.note(`${place.callerId}\0${place.path}`, query, hits) : undefined;
    if (earlier === undefined || force)
      return withCheckoutNote(describeSearch(result, query, limit), place, place.path);
    const repeat = `Same ${plural(count, 'hit')} as your recent search for ${JSON.stringify(earlier)}. Pass force: true for the full answer.`;
    return place.path === place.workspace ? repeat : `${repeat} repo_root: ${printable(place.path)}`;
  },
});
