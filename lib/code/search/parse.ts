// Runs in a worker thread. WebAssembly never gives memory back, but an idle thread can be ended.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { packageFolder } from '../../system/package.ts';
import { blobId, readContent } from '../content.ts';
import { DEFINITION_QUERIES, type Grammar } from './grammars.ts';

export interface ParseJob {
  file: string;
  grammar: Grammar;
  blob: string;
}

/** A line number, and the columns at which a defined name starts and ends, for each definition in turn. */
export type Definitions = Uint32Array;

const LONGEST_PARSE_MS = 5000;

const folder = join(packageFolder, 'dist/tree-sitter');
const { Language, Parser, Query } = createRequire(import.meta.url)(
  join(folder, 'tree-sitter.cjs'),
) as typeof TreeSitter;
const ready = Parser.init();
const loaded = new Map<Grammar, { parser: TreeSitter.Parser; query: TreeSitter.Query }>();

async function load(grammar: Grammar): Promise<{ parser: TreeSitter.Parser; query: TreeSitter.Query }> {
  await ready;
  const language = await Language.load(
    gunzipSync(readFileSync(join(folder, `tree-sitter-${grammar}.wasm.gz`))),
  );
  const tools = {
    parser: new Parser().setLanguage(language),
    query: new Query(language, DEFINITION_QUERIES[grammar]),
  };
  loaded.set(grammar, tools);
  return tools;
}

/** Undefined if the file no longer holds that blob, or takes too long. */
export async function parseDefinitions({ file, grammar, blob }: ParseJob): Promise<Definitions | undefined> {
  const { parser, query } = loaded.get(grammar) ?? (await load(grammar));
  const content = readContent(file);
  if (content.kind !== 'text' || blobId(content.bytes) !== blob) return undefined;
  const deadline = Date.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(content.utf8.toString(), null, { progressCallback: () => Date.now() > deadline });
  if (!tree) return undefined;
  try {
    return Uint32Array.from(
      query
        .captures(tree.rootNode)
        .flatMap(({ node: { startPosition, endPosition } }) => [
          startPosition.row + 1,
          startPosition.column,
          endPosition.column,
        ]),
    );
  } finally {
    tree.delete();
  }
}
