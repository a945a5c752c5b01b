// Editable installs that lead into another checkout.
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import type { Environment } from '../../system/environment.ts';
import { exists, isFolder, namesIn, realPath } from '../../system/files.ts';
import { shellCommand } from '../../system/text.ts';
import {
  type BorrowedPackage,
  type Borrowing,
  describePackages,
  isLink,
  liesIn,
  MANIFESTS,
  nearestWith,
  otherCheckoutAt,
  ownCopyOf,
} from './borrowing.ts';

const VENV_NAMES = ['.venv', 'venv', 'env', '.env'];

/** The modules in which setuptools, hatch, PDM, meson and scikit-build keep an editable install's paths. */
const FINDER = /^_.*editable.*\.py$/;

const isVenv = (folder: string): boolean =>
  exists(join(folder, 'pyvenv.cfg')) || exists(join(folder, 'conda-meta'));

/** The venv that a program such as `.venv/bin/pytest` belongs to. Its `python` is a link that leads out of it. */
const venvOfProgram = (program: string): string | undefined =>
  basename(dirname(program)) === 'bin' && isVenv(dirname(dirname(program)))
    ? dirname(dirname(program))
    : undefined;

/** The venv whose programs a shell with these variables would run. */
export const activeVenv = (env: Environment): string | undefined =>
  [
    env.VIRTUAL_ENV,
    ...(env.PATH ?? '').split(':').map((folder) => venvOfProgram(join(folder, 'python'))),
    env.CONDA_PREFIX,
  ].find((folder) => folder !== undefined && isAbsolute(folder) && isVenv(folder));

/** Those that lie, or are linked, in a checkout's package folders. */
export const venvsIn = (own: Checkout, folders: string[]): string[] =>
  [...new Set(['.', ...folders])]
    .flatMap((folder) => VENV_NAMES.map((name) => join(own.path, folder, name)))
    .filter((path) => isFolder(path) && isVenv(path));

function pathsIn(file: string): string[] {
  const text = readGitFile(file) ?? '';
  if (!file.endsWith('.pth')) return [...text.matchAll(/(['"])(\/.*?)\1/g)].map(([, , path = '']) => path);
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(#|import\s|$)/.test(line))
    .map((line) => resolve(dirname(file), line));
}

/** As in `__editable__.app-1.0.pth`, `__editable___app_1_0_finder.py` and `_editable_impl_app.pth`. */
const packageNamed = (file: string): string =>
  file.replace(/^_*(editable(_impl)?[_.]+)?|(-\d.*|(_\d\w*)?_finder\.py|(_editable\w*)?\.(pth|py))$/g, '');

/** Each leads to the folder of a project in another checkout, of which `own` has a copy. */
export function borrowedEditables(own: Checkout, venv: string): BorrowedPackage[] {
  const sites = namesIn(join(venv, 'lib')).map((python) => join(venv, 'lib', python, 'site-packages'));
  const files = sites.flatMap((site) =>
    namesIn(site).flatMap((name) => (name.endsWith('.pth') || FINDER.test(name) ? [join(site, name)] : [])),
  );
  const packages = files.flatMap((file) =>
    pathsIn(file).flatMap((written) => {
      const path = realPath(written);
      const other = path.includes('/site-packages') ? undefined : otherCheckoutAt(own, path);
      const leadsTo = other && (nearestWith(other, path, MANIFESTS.python) ?? path);
      if (leadsTo === undefined || !ownCopyOf(own, leadsTo)) return [];
      const isShared = basename(file) === 'easy-install.pth';
      return [{ name: isShared ? basename(leadsTo) : packageNamed(basename(file)), leadsTo }];
    }),
  );
  return [...new Map(packages.map((each) => [each.leadsTo, each])).values()];
}

/** Makes a venv for the checkout, in the place of `venv` if that lies there, and installs these folders in it. */
export function ownVenvCommand(own: Checkout, venv: string, projects: string[]): string {
  const isInside = liesIn(own, venv);
  const locked = nearestWith(own, projects[0] ?? own.path, ['uv.lock']);
  const folder = locked ?? (isInside ? dirname(venv) : own.path);
  const name = isInside && !locked ? basename(venv) : '.venv';
  const isLinked = isLink(join(folder, name));
  const editables = projects.flatMap((project) => [
    '-e',
    `./${relative(folder, project)}`.replace(/\/$/, ''),
  ]);
  const byUv = /^uv *=/m.test(readGitFile(join(venv, 'pyvenv.cfg')) ?? '');
  const [make, install] = byUv
    ? [
        ['uv', 'venv', name],
        ['uv', 'pip', 'install', '--python', name, ...editables],
      ]
    : [
        ['python3', '-m', 'venv', name],
        [`${name}/bin/python`, '-m', 'pip', 'install', ...editables],
      ];
  const isThere = !isLinked && isVenv(join(folder, name));
  const steps = locked ? [['uv', 'sync']] : [...(isThere ? [] : [make]), ...(projects[0] ? [install] : [])];
  return [['cd', folder], ...(isLinked ? [['rm', name]] : []), ...steps].map(shellCommand).join(' && ');
}

/** Poetry goes by the active venv, and PDM by the one that it was last told to use. */
export function managedVenvCommand(tool: 'poetry' | 'pdm', project: string): string {
  const venv = join(project, '.venv');
  return [
    ['cd', project],
    ...(isLink(venv) ? [['rm', '.venv']] : []),
    ...(isLink(venv) || !isVenv(venv) ? [['python3', '-m', 'venv', '.venv']] : []),
    ['.', '.venv/bin/activate'],
    ...(tool === 'pdm' ? [['pdm', 'use', '-f', '.venv']] : []),
    [tool, 'install'],
  ]
    .map(shellCommand)
    .join(' && ');
}

/** A venv that is given under several names is reported under the first. */
export function borrowedByPython(own: Checkout, venvs: string[]): Borrowing[] {
  const real = venvs.map(realPath);
  return venvs.flatMap((venv, index) => {
    const through = realPath(venv);
    const packages = real.indexOf(through) === index ? borrowedEditables(own, through) : [];
    if (packages.length === 0) return [];
    const projects = packages.flatMap(({ leadsTo }) => ownCopyOf(own, leadsTo) ?? []);
    const message = describePackages(own, packages, `the venv ${venv}`);
    return [{ kind: 'python', through, packages, message, next: ownVenvCommand(own, venv, projects) }];
  });
}
