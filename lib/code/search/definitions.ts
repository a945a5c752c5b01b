import { LRUCache } from 'lru-cache';
import type { Definitions, ParseJob } from './parse.ts';
import type { FileHits, Hit } from './scan.ts';
import { Threads } from './threads.ts';

const MIB = 2 ** 20;
/** A syntax tree takes some forty times the memory of its source. */
const LARGEST_SOURCE = MIB;
/** How much source one search may parse. The next one goes on where it stopped. */
const PARSE_BUDGET = 4 * MIB;

const parser = new Threads<ParseJob, Definitions | undefined>('parse', 1);

/** By blob, so that all checkouts share it. */
const parsed = new LRUCache<string, Definitions, ParseJob>({
  maxSize: 8 * MIB,
  sizeCalculation: (definitions) => definitions.byteLength + 400,
  // A file that crashes the parser must not cost the search its hits.
  fetchMethod: (_key, _stale, { context }) => parser.run(context).catch(() => undefined),
});

function definingHits(hits: Hit[], definitions: Definitions): Hit[] {
  const byLine = new Map(hits.map((hit) => [hit.line, hit]));
  const defining = [];
  for (let index = 0; index < definitions.length; index += 3) {
    const hit = byLine.get(definitions[index] ?? 0);
    if (!hit) continue;
    const [from = 0, to = 0] = definitions.subarray(index + 1, index + 3);
    if (hit.spans.some(([start, end]) => start < to && end > from)) defining.push(hit);
  }
  return defining;
}

/** The hits that touch a name where it is defined, and the number of source files that could not be parsed. */
export async function findDefinitions(
  top: string,
  found: FileHits[],
): Promise<{ defining: Set<Hit>; unparsed: number }> {
  const likeliestFirst = found
    .flatMap(({ file, hits, source }) =>
      source ? [{ file, hits, ...source, promise: Math.max(...hits.map((hit) => hit.promise)) }] : [],
    )
    .sort((a, b) => b.promise - a.promise || a.size - b.size);
  const defining = new Set<Hit>();
  let [budget, unparsed] = [PARSE_BUDGET, 0];
  for (const { file, hits, grammar, blob, size } of likeliestFirst) {
    const key = `${grammar} ${blob}`;
    let definitions = parsed.get(key);
    if (!definitions && size <= Math.min(LARGEST_SOURCE, budget)) {
      budget -= size;
      definitions = await parsed.fetch(key, { context: { file: `${top}/${file}`, grammar, blob } });
    }
    if (definitions) for (const hit of definingHits(hits, definitions)) defining.add(hit);
    else unparsed++;
  }
  return { defining, unparsed };
}
