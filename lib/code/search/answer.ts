import { plural, printable } from '../../system/text.ts';
import type { SearchResult } from './search.ts';

const NAMED_UNREAD = 5;

const shown = (text: string): string => printable(text.replaceAll('\t', '  '));

export const hitCount = ({ found }: SearchResult): number => found.reduce((sum, { count }) => sum + count, 0);

function summary(result: SearchResult, query: string): string {
  const { kind, found, defining } = result;
  const subject = `the ${kind} ${shown(query.trim())}`;
  if (found.length === 0) {
    const hint =
      kind === 'identifier' ? ` To match part of a word, or any case, search /${query.trim()}/i.` : '';
    return `No hits for ${subject}.${hint}`;
  }
  const uses = plural(hitCount(result) - defining.size, 'use');
  return `${plural(defining.size, 'definition')} and ${uses} of ${subject}, in ${plural(found.length, 'file')}.`;
}

/** Definitions first, each with the lines that follow it, then uses. */
export function hitLines({ found, defining }: SearchResult, limit: number): string[] {
  const all = found.flatMap(({ file, hits }) => hits.map((hit) => ({ file, hit })));
  const definitions = all.filter(({ hit }) => defining.has(hit)).slice(0, limit);
  const uses = all.filter(({ hit }) => !defining.has(hit)).slice(0, limit - definitions.length);
  const place = ({ file, hit }: (typeof all)[number]): string =>
    `${printable(file)}:${hit.line}: ${shown(hit.text.trimStart())}`;
  return [
    ...(definitions.length > 0 ? ['Definitions:'] : []),
    ...definitions.flatMap((entry) => [
      place(entry),
      ...entry.hit.following.filter(Boolean).map((line) => `    ${shown(line)}`),
    ]),
    ...(uses.length > 0 ? ['Uses:', ...uses.map(place)] : []),
  ];
}

/** Every way in which an answer falls short. */
function caveats(result: SearchResult, limit: number): (string | false)[] {
  const { index, unread, left, unparsed } = result;
  const named = unread.slice(0, NAMED_UNREAD).map(({ file, reason }) => `${printable(file)} (${reason})`);
  return [
    hitCount(result) > limit &&
      `Cut off: ${limit} of ${hitCount(result)} hits are shown. Narrow the query, pass paths, or raise limit.`,
    left > 0 && `Cut off: time ran out with ${plural(left, 'file')} not searched. Pass paths.`,
    unread.length > 0 &&
      `Not searched: ${named.join(', ')}${unread.length > named.length ? ` and ${unread.length - named.length} more` : ''}.`,
    unparsed > 0 && `Not parsed: ${plural(unparsed, 'source file')}. Hits there count as uses.`,
    index.kind === 'refreshing' &&
      'refreshing: the index is still being built, so the files were read one by one.',
    index.kind === 'unusable' &&
      `The files were read one by one, as the index cannot be used: ${index.reason}`,
  ];
}

export const describeSearch = (result: SearchResult, query: string, limit: number): string =>
  [summary(result, query), ...hitLines(result, limit), ...caveats(result, limit)].filter(Boolean).join('\n');
