// Has V8 compile the bundles that hooks/support/load-compiled.cjs loads, so that no hook has to.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { writeDurable } from '../system/durable.ts';
import { exists, namesIn } from '../system/files.ts';

function compileWhole(filename: string, source: string): Buffer {
  // V8 would put off each function until it first runs, and leave it out of the cache.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

export function compileHooks(runtime: string): void {
  const folder = join(runtime, 'dist/hooks');
  for (const name of namesIn(folder).filter((each) => each.endsWith('.js'))) {
    const [filename, cacheFile] = [join(folder, name), join(runtime, `${basename(name, '.js')}.cache`)];
    const source = readFileSync(filename, 'utf8');
    const cachedData = exists(cacheFile) ? readFileSync(cacheFile) : undefined;
    if (cachedData && !new Script(source, { filename: cacheFile, cachedData }).cachedDataRejected) continue;
    writeDurable(cacheFile, compileWhole(filename, source));
  }
}
