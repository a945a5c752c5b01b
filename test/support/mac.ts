// What differs on macOS. There these helpers give the real thing, and on Linux the stand-ins in ./mac.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createSandbox, repository, type Sandbox } from './sandbox.ts';
import { toolProgram } from './tools.ts';

const isMac = process.platform === 'darwin';
const sources = join(import.meta.dirname, 'mac');
const programs = join(toolProgram(''), '..');

const noCompiler = spawnSync('cc', ['--version']).status !== 0 && 'needs a C compiler';

/** Compiles a stand-in at its first use. */
function compiled(name: string, ...flags: string[]) {
  const hash = createHash('sha1').update(flags.join());
  for (const file of ['spelling.h', name]) hash.update(fs.readFileSync(join(sources, file)));
  const output = join(repository, 'node_modules/.cache/stand-ins', hash.digest('hex'));
  if (!fs.existsSync(output)) {
    fs.mkdirSync(join(output, '..'), { recursive: true });
    execFileSync('cc', [join(sources, name), '-o', `${output}.${process.pid}`, ...flags]);
    fs.renameSync(`${output}.${process.pid}`, output);
  }
  return output;
}

const libc = () => compiled('libc.c', '-shared', '-fPIC', '-ldl');

const FUSE = [`-I${programs}/include/fuse3`, `-L${programs}/lib`, `-Wl,-rpath,${programs}/lib`, '-lfuse3'];
const volumeServer = () => compiled('volume.c', ...FUSE);

function whyNoVolume() {
  if (isMac) return !fs.existsSync(tmpdir().toUpperCase()) && 'this volume minds case';
  if (process.env.TEST_ISOLATED !== 'with-mounts') return 'needs a mount namespace';
  if (noCompiler) return noCompiler;
  if (!fs.existsSync(join(programs, 'include/fuse3'))) return 'needs libfuse3';
  const folder = fs.mkdtempSync(join(tmpdir(), 'rb-volume-'));
  const { status, stderr } = spawnSync(volumeServer(), [folder], { encoding: 'utf8' });
  fs.rmdirSync(folder);
  return status !== 0 && `needs FUSE (${stderr.trim().split('\n')[0]})`;
}

let noVolume: string | false | undefined;

/** Options for a test that needs `macSandbox`. */
export const ignoresCase = {
  get skip() {
    return (noVolume ??= whyNoVolume());
  },
};

/** Run options under which Node has no /proc, and asks `ps` and `lsof`. */
export const withoutProc = {
  env: isMac ? {} : { NODE_OPTIONS: `--require ${JSON.stringify(join(sources, 'no-proc.cjs'))}` },
};

/** The options in macOS's manual pages, as `getopts` takes them. */
const MAC_OPTIONS = { cp: 'RHLPfinaclNpSsvXx', sync: '', xargs: '0oprtE:I:J:L:n:P:R:S:s:x' };

/** Under `env`, rootbound takes the system for macOS, and its calls of these programs are checked by those pages. */
export function withMacPrograms(box: Sandbox) {
  const log = box.write('tmp/programs.log', '');
  for (const [name, options] of Object.entries(MAC_OPTIONS)) {
    const script = `#!/bin/sh
      echo used ${name} >>'${log}'
      while getopts ':${options}' option; do [ "$option" != '?' ] || echo "misused ${name} $*" >>'${log}'; done
      exec "$(PATH=/usr/bin:/bin; command -v ${name})" "$@"`;
    box.write(`tmp/programs/${name}`, script, 0o755);
  }
  const logged = (label: string) =>
    [...new Set(box.read(log).match(new RegExp(`(?<=^${label} ).*`, 'gm')))].sort();
  const NODE_OPTIONS = `--require ${JSON.stringify(join(sources, 'no-proc.cjs'))}`;
  return {
    env: { NODE_OPTIONS, MAC_PROGRAMS: box.path('tmp/programs') },
    used: () => logged('used'),
    misused: () => logged('misused'),
  };
}

/** A sandbox on a volume that ignores case. Only the programs that it starts get the disk's spelling of a path. */
export async function macSandbox(test: { after(cleanUp: () => unknown): void }) {
  if (isMac) return createSandbox(test);
  const [store, volume] = ['rb-store-', 'rb-volume-'].map((name) => fs.mkdtempSync(join(tmpdir(), name)));
  const server = spawn(volumeServer(), [store, volume], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  const box = await Promise.race([
    once(server.stdout, 'data').then(() => createSandbox(undefined, `${basename(volume)}/`)),
    ended.then(() => undefined),
  ]);
  test.after(async () => {
    box?.remove();
    server.kill();
    await ended;
    for (const folder of [store, volume]) fs.rmSync(folder, { recursive: true });
  });
  if (!box) throw new Error('The stand-in for a volume that ignores case could not be mounted.');
  Object.assign(box.env, { LD_PRELOAD: libc(), MAC_VOLUME: volume });
  return box;
}

/** Options for a test that needs `countFlushes`. */
export const countsFlushes = { skip: isMac ? 'needs LD_PRELOAD' : noCompiler };

/** Counts the flushes of the programs that a sandbox starts from now on, SQLite's too. Each call starts anew. */
export function countFlushes(box: Sandbox) {
  const log = box.write('tmp/flushes', '');
  Object.assign(box.env, { LD_PRELOAD: libc(), FLUSH_LOG: log });
  return () => {
    const count = box.read(log).split('\n').length - 1;
    box.write(log, '');
    return count;
  };
}
