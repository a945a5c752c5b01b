import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Script } from 'node:vm';
import { writeDurable } from '../system/durable.ts';

/** What hooks/support/load-parser.cjs gives. */
interface LoadedParser {
  selectCommand(command: string): unknown;
  compiled: { script: Script; cacheFile: string };
}

/** V8 compiles a function when it first runs, so this has the usual kinds of syntax. */
const SAMPLE = `cd "$HOME/a" && x=$(git -C .. rev-parse HEAD) || sed -i 's/a/b/' *.txt >out 2>&1 | cat <<EOF\n$x\nEOF`;

/** Compiling the shell parser is a third of a Node start, which a hook in `runtime` is then spared. */
export function cacheParser(runtime: string): void {
  const file = join(runtime, 'dist/hooks/lib.admission.parsed-command.cjs');
  const parser = createRequire(file)(file) as LoadedParser;
  const { script, cacheFile } = parser.compiled;
  if (script.cachedDataRejected === false) return;
  parser.selectCommand(SAMPLE);
  writeDurable(cacheFile, script.createCachedData());
}
