// A target folder that checkouts share. Cargo files a workspace's crates by their relative paths and goes by file
// times, so it takes another checkout's build for a fresh one.
import { basename, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import type { Checkout } from '../../checkout/checkout.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { listCheckouts, repositoryOf } from '../../checkout/project.ts';
import { isRecord } from '../../formats/json.ts';
import { contains } from '../../paths/containment.ts';
import type { Environment } from '../../system/environment.ts';
import { realPath } from '../../system/files.ts';
import { shellCommand, shellWord } from '../../system/text.ts';
import { type Borrowing, isLink, upwardsFrom } from './borrowing.ts';

function tableIn(file: string, name: string): Record<string, unknown> {
  try {
    const table = parse(readGitFile(file) ?? '')[name];
    return isRecord(table) ? table : {};
  } catch {
    // Cargo itself reports a broken file, and builds nothing.
    return {};
  }
}

/** The `build` settings of every config file that applies in a folder, the strongest first. */
const buildSettings = (env: Environment, folder: string) =>
  [
    ...upwardsFrom(folder).map((above) => join(above, '.cargo')),
    env.CARGO_HOME || join(env.HOME ?? '/', '.cargo'),
  ].flatMap((home) =>
    ['config', 'config.toml'].map((name) => ({
      base: resolve(home, '..'),
      build: tableIn(join(home, name), 'build'),
    })),
  );

interface BuildFolder {
  path: string;
  /** The variable that overrides the setting which chose it. Undefined for Cargo's default. */
  variable?: string;
  isFromEnvironment?: boolean;
}

/** Where Cargo keeps what it has compiled: `build-dir` if that is set, else the target folder. */
function buildFolder(env: Environment, folder: string): BuildFolder {
  const settings = buildSettings(env, folder);
  for (const [key, variable, value] of [
    ['build-dir', 'CARGO_BUILD_BUILD_DIR', env.CARGO_BUILD_BUILD_DIR],
    ['target-dir', 'CARGO_TARGET_DIR', env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR],
  ] as const) {
    const setting = settings.find(({ build }) => typeof build[key] === 'string');
    const typed = value || (setting && String(setting.build[key]));
    if (!typed) continue;
    const filled = typed.replace(/\{workspace-(root|path-hash)\}/, () => folder);
    const path = realPath(resolve(value ? folder : (setting?.base ?? folder), filled));
    return { path, variable, isFromEnvironment: Boolean(value) };
  }
  return { path: realPath(join(folder, 'target')) };
}

function sharedTarget(env: Environment, own: Checkout, folder: string): Borrowing[] {
  const top = join(own.path, folder);
  const { path, variable, isFromEnvironment } = buildFolder(env, top);
  // A variable that names the worktree was set for this session alone.
  const words = (text: string): string => `/${text.replace(/[-_.]/g, '/')}/`;
  if (contains(own.path, path) || (isFromEnvironment && words(path).includes(words(basename(own.path)))))
    return [];
  for (const other of listCheckouts(repositoryOf(own))) {
    if (other.path === own.path || buildFolder(env, join(other.path, folder)).path !== path) continue;
    const { name: written } = tableIn(join(top, 'Cargo.toml'), 'package');
    const name = typeof written === 'string' ? written : basename(join(other.path, folder));
    const link = join(top, 'target');
    const unlink = isLink(link) ? [shellCommand(['rm', link])] : [];
    const setting = variable ? [`export ${variable}=${shellWord(link)}`] : [];
    return [
      {
        kind: 'cargo',
        through: path,
        packages: [{ name, leadsTo: join(other.path, folder) }],
        message: `Tests in ${own.path} can run another checkout's code. Cargo builds ${name} in ${path}, as it does for ${other.path}, and takes either build for the other.${variable ? ' The variable below must be set in each shell that runs it.' : ''}`,
        next: [...unlink, ...setting].join(' && '),
      },
    ];
  }
  return [];
}

export function borrowedByCargo(env: Environment, own: Checkout, folders: string[]): Borrowing[] {
  const isMember = (folder: string): boolean =>
    folders.some((outer) => outer !== folder && (outer === '.' || contains(outer, folder)));
  const workspaces = own.kind === 'linked' ? folders.filter((folder) => !isMember(folder)) : [];
  const found = workspaces.flatMap((folder) => sharedTarget(env, own, folder));
  return [...new Map(found.map((each) => [each.through, each])).values()];
}
