// Refuses an install that would go through a link, or an active venv, and change what another checkout runs.
import { dirname, join, relative, resolve } from 'node:path';
import type { Objection } from '../../agents/contract/events.ts';
import { type Checkout, checkoutHolding } from '../../checkout/checkout.ts';
import { readGitFile } from '../../checkout/pointers.ts';
import { listCheckouts, repositoryOf } from '../../checkout/project.ts';
import { contains } from '../../paths/containment.ts';
import type { Install } from '../../shell/effects.ts';
import { parseOptions } from '../../shell/options.ts';
import { isKnown } from '../../shell/text.ts';
import { exists, realPath } from '../../system/files.ts';
import { shellCommand } from '../../system/text.ts';
import type { OwnedCall } from '../owner/call.ts';
import { isLink, liesIn, MANIFESTS, nearestWith, otherCheckoutAt, packageFolders } from './borrowing.ts';
import { isForPython, takesOut } from './elsewhere.ts';
import { installTop, linkedModules } from './node.ts';
import { borrowedEditables, managedVenvCommand, ownVenvCommand } from './python.ts';

/** npm's other commands first replace a linked `node_modules` with a folder, which harms nobody. */
const NPM_EMPTIES = /^(ci|clean-install|ic|install-clean|cit|install-ci-test)$/;

/** The other checkout that holds a real folder, or links to it in the same place. A folder outside them all is main's. */
const sharerOf = (own: Checkout, typed: string, path: string): Checkout | undefined =>
  liesIn(own, path)
    ? undefined
    : (otherCheckoutAt(own, path) ??
      listCheckouts(repositoryOf(own)).find(
        (other) =>
          own.kind === 'linked' &&
          other.path !== own.path &&
          contains(own.path, typed) &&
          realPath(join(other.path, relative(own.path, typed))) === path,
      ));

function judgeNodeInstall({ root, trace }: OwnedCall, own: Checkout, install: Install): string | undefined {
  const { tool, verb, typed, order } = install;
  if (tool === 'npm' && !NPM_EMPTIES.test(verb)) return undefined;
  // In a workspace it installs for every member, wherever it is started.
  const top = installTop(own, dirname(typed)) ?? dirname(typed);
  const isRemoved = (link: string): boolean =>
    trace.effects.some((each) => each.kind === 'delete' && each.order < order && contains(each.path, link));
  const links = linkedModules(own, packageFolders(root, own).node).filter(
    (link) => contains(top, link) && link !== typed && !isRemoved(link),
  );
  const shared = [install, ...links.map((link) => ({ typed: link, path: realPath(link) }))].flatMap(
    (each) => {
      const other = sharerOf(own, each.typed, each.path);
      return other ? [{ ...each, other }] : [];
    },
  );
  const [first] = shared;
  if (!first) return undefined;
  const unlink = shellCommand(['rm', '-f', '--', ...shared.map((each) => each.typed)]);
  return [
    `\`${tool} ${verb}\` would ${tool === 'npm' ? 'empty' : 'change'} the node_modules of another checkout, ${first.other.path}: ${first.typed} is a link to ${first.path}.`,
    `To give this checkout its own, remove the link and install again: ${unlink}`,
  ].join('\n');
}

/** The checkout's own projects among what pip is told to install, in requirements files too. */
function projectsAmong(own: Checkout, cwd: string, words: string[], depth = 0): string[] {
  const options = parseOptions(words, {
    valued: '-r -e -c -f --requirement --editable --constraint --find-links',
  });
  const named = [
    ...options.values('-e --editable'),
    ...options.operands.filter((word) => /^\.|\//.test(word)),
  ]
    .filter(isKnown)
    .map((word) => realPath(resolve(cwd, word.replace(/^(\S+ *@ *)?file:(\/\/)?|\[.*\]$/g, ''))))
    .filter((path) => nearestWith(own, path, MANIFESTS.python) === path && !otherCheckoutAt(own, path));
  const listed = (depth < 3 ? options.values('-r --requirement') : []).flatMap((file) =>
    (readGitFile(resolve(cwd, file)) ?? '').split('\n').flatMap((line) =>
      projectsAmong(
        own,
        cwd,
        line
          .replace(/(^|\s)#.*/, '')
          .trim()
          .split(/\s+/),
        depth + 1,
      ),
    ),
  );
  return [...named, ...listed];
}

/** Whether a project's manager installs the project itself, beside what it depends on. */
function installsItself({ tool, verb, cwd }: Install): boolean {
  const manifest = readGitFile(join(cwd, 'pyproject.toml')) ?? '';
  if (tool === 'uv') return /\[build-system\]|^package *= *true|\[tool\.uv\.workspace\]/m.test(manifest);
  if (/--no-(root|self)/.test(verb)) return false;
  return tool === 'poetry'
    ? /^(install|sync)/.test(verb) && !/^package-mode *= *false/m.test(manifest)
    : /^name *=/m.test(manifest) &&
        !/^(distribution *= *false|package-type *= *.application)/m.test(manifest);
}

function projectsOf({ trace }: OwnedCall, own: Checkout, install: Install): string[] {
  const { tool, verb, cwd, part } = install;
  if (tool !== 'pip' && !/^(pip|venv) /.test(verb)) return installsItself(install) ? [cwd] : [];
  return (trace.runs ?? [])
    .filter(({ words }) => words.includes('install') && words.some((word) => /(^|\/)pip[\d.]*$/.test(word)))
    .filter((run) => run.cwd === cwd || part.includes('--directory'))
    .flatMap(({ words }) => projectsAmong(own, cwd, words.slice(words.indexOf('install') + 1)));
}

function ownVenvAdvice(own: Checkout, { tool, verb, typed, cwd }: Install, projects: string[]): string {
  if (tool === 'poetry' || tool === 'pdm')
    return `Give this checkout its own, and keep that one active: ${managedVenvCommand(tool, cwd)}`;
  return tool === 'uv' && !verb.startsWith('pip') && isLink(typed)
    ? `To give this checkout its own, remove the link and run it again: ${shellCommand(['rm', typed])}`
    : `Give this checkout its own, and run that one's programs: ${ownVenvCommand(own, typed, projects)}`;
}

/** Adding an ordinary dependency to a shared venv is what it is shared for. */
function judgePythonInstall(call: OwnedCall, own: Checkout, install: Install): string | undefined {
  const { tool, verb, typed, path } = install;
  if (liesIn(own, path)) return undefined;
  const [editable] = own.kind === 'linked' && exists(path) ? borrowedEditables(own, path) : [];
  const other = sharerOf(own, typed, path) ?? (editable && otherCheckoutAt(own, editable.leadsTo));
  const projects = other ? projectsOf(call, own, install) : [];
  if (!other || (projects.length === 0 && !takesOut(install))) return undefined;
  const effect = projects.length > 0 ? `point it at the code in ${own.path}` : 'take packages out of it';
  const what = verb === 'venv --clear' ? 'Clearing it' : `\`${tool} ${verb}\``;
  return [
    `${typed}${typed === path ? '' : `, which leads to ${path},`} is the venv of another checkout, ${other.path}. ${what} would ${effect}.`,
    ownVenvAdvice(own, install, projects),
  ].join('\n');
}

export function judgeInstalls(call: OwnedCall): Objection | undefined {
  for (const install of call.trace.installs ?? []) {
    const own = isKnown(install.cwd) ? checkoutHolding(call.member.commonDir, install.cwd) : undefined;
    const judge = isForPython(install) ? judgePythonInstall : judgeNodeInstall;
    const reason = own && own.kind !== 'bare' ? judge(call, own, install) : undefined;
    if (reason) return { decision: 'deny', reason };
  }
  return undefined;
}
