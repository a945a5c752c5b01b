// A runtime is the root's own copy of the package, so nothing depends on where `init` was started from.
import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Root, statePath } from '../store/root.ts';
import {
  removeAbandonedBeside,
  makePrivateFolder,
  syncPath,
  temporaryBeside,
  writeAtomic,
  writeDurable,
} from '../system/durable.ts';
import { exists, namesIn } from '../system/files.ts';
import { flush } from '../system/flush.ts';
import { packageFolder } from '../system/package.ts';
import { describeError, Refusal, unlessMissing } from '../system/refusal.ts';
import { missingBinary, ORIGIN_FILE, sqliteBinary } from '../system/sqlite.ts';
import { originText } from './origin.ts';

/** A proxy loads code as it needs it, so a runtime has to outlast the sessions that started on it. */
const RETIRED_RUNTIME_LIFE_MS = 30 * 24 * 3_600_000;

export const runtimeFolder = (root: Root, ...names: string[]): string => statePath(root, 'runtime', ...names);

/** The release that is running, and the name of its runtime. */
export function runningBuild(): { release: string; runtime: string } {
  const text = readFileSync(join(packageFolder, 'dist', 'build.json'), 'utf8');
  const { version, digest } = JSON.parse(text) as { version: string; digest: string };
  return { release: version, runtime: `${version}-${digest}` };
}

const core = (release: string): string => release.replace(/[-+].*/, '');

export const isOlderRelease = (a: string, b: string): boolean =>
  core(a).localeCompare(core(b), 'en', { numeric: true }) < 0;

/** What a runtime needs on this machine. */
function packageFiles(): string[] {
  const built = readdirSync(join(packageFolder, 'dist'), { recursive: true, encoding: 'utf8' })
    .filter((name) => !name.startsWith('types/'))
    .map((name) => join('dist', name))
    .filter((name) => !name.startsWith('dist/sqlite/prebuilds/') || name === sqliteBinary());
  return ['package.json', 'bin/rootbound', ...built].filter((name) =>
    statSync(join(packageFolder, name)).isFile(),
  );
}

const sizeOf = (file: string): number | undefined => unlessMissing(() => statSync(file).size);

function copyFiles(names: string[], target: string): void {
  if (names.includes(sqliteBinary())) {
    // A kept copy hands on its own origin, since it has no other platform's binary either.
    const inherited = unlessMissing(() => readFileSync(join(packageFolder, ORIGIN_FILE)));
    makePrivateFolder(target);
    writeDurable(join(target, ORIGIN_FILE), inherited ?? originText());
  }
  for (const name of names) {
    makePrivateFolder(dirname(join(target, name)));
    writeAtomic(join(target, name), readFileSync(join(packageFolder, name)));
  }
  flush(names.map((name) => join(target, name)));
}

function copyWhole(names: string[], folder: string): void {
  removeAbandonedBeside(folder);
  const temporary = temporaryBeside(folder);
  try {
    copyFiles(names, temporary);
    renameSync(temporary, folder);
    syncPath(dirname(folder));
  } catch (error) {
    rmSync(temporary, { recursive: true, force: true });
    // Another `init` may have got there first.
    if (!exists(folder)) throw new Refusal(`Cannot copy rootbound to ${folder}: ${describeError(error)}`);
  }
}

/** The running package's files that its copy in the root lacks, or holds damaged. */
export function missingRuntimeFiles(root: Root): string[] {
  const folder = runtimeFolder(root, runningBuild().runtime);
  // Package managers rewrite package.json, so two copies of one build can differ in it.
  return packageFiles().filter((name) =>
    name === 'package.json'
      ? !exists(join(folder, name))
      : sizeOf(join(folder, name)) !== sizeOf(join(packageFolder, name)),
  );
}

/** Copies the running package into the root, or mends that copy. Returns whether it wrote anything. */
export function installRuntime(root: Root): boolean {
  const unusable = missingBinary(packageFolder);
  if (unusable) throw unusable;
  const folder = runtimeFolder(root, runningBuild().runtime);
  const missing = missingRuntimeFiles(root);
  if (exists(folder)) copyFiles(missing, folder);
  else copyWhole(packageFiles(), folder);
  return missing.length > 0;
}

/** Starts the time for which a runtime that was replaced is kept. */
export function retireRuntime(root: Root, name: string): void {
  unlessMissing(() => utimesSync(runtimeFolder(root, name), new Date(), new Date()));
}

/** The folders of runtimes that were replaced long enough ago. */
export const expiredRuntimes = (root: Root, current: string): string[] =>
  namesIn(runtimeFolder(root))
    .filter((name) => name !== current && /^\d/.test(name))
    .map((name) => runtimeFolder(root, name))
    .filter((folder) => Date.now() - statSync(folder).mtimeMs > RETIRED_RUNTIME_LIFE_MS);
