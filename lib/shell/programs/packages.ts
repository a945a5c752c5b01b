// Package managers of JavaScript and Rust: what they install and edit, and the scripts that they run.
import { isRecord } from '../../formats/json.ts';
import { shellCommand } from '../../system/text.ts';
import type { Install } from '../effects.ts';
import { append, folderHolding, inFolder, type Invocation, modify } from '../invocation.ts';
import { type Program, recordInstall, write } from '../invocation.ts';
import { type Options, parseOptions } from '../options.ts';
import { inSubshell } from '../scope.ts';
import { byName, entryOf } from '../text.ts';
import { runsUnseen } from '../unseen.ts';
import { runStoredScript } from './wrappers.ts';

const FOLDER = '-C --prefix --dir --cwd';
const MEMBERS = '-w -F -r --workspace --workspaces --filter --recursive';
const VALUED = `${FOLDER} -F --workspace --filter --package -p --registry --omit --include --loglevel --reporter`;
const LOCK_FILES: Record<string, string> = {
  npm: 'package-lock.json',
  pnpm: 'pnpm-lock.yaml',
  yarn: 'yarn.lock',
  bun: 'bun.lock',
};

const ADDS = /^(install|i|add|uninstall|remove|rm|un|update|up|upgrade)$/;
const ONLY_INSTALLS =
  /^(ci|ic|cit|clean-install|install-clean|install-ci-test|install-test|it|prune|dedupe|link|unlink|rebuild)$/;
const KEEPS_LOCK = '--frozen-lockfile --immutable --no-package-lock --no-lockfile --pure-lockfile --no-save';

function scriptOf(call: Invocation, name: string): string | undefined {
  let manifest: unknown;
  try {
    manifest = JSON.parse(call.scope.tracer.disk?.read(call.state.cwd, 'package.json') ?? '{}');
  } catch {
    return undefined;
  }
  const script = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts[name] : undefined;
  return typeof script === 'string' ? script : undefined;
}

/** `call` stands in the package's own folder. */
function install(call: Invocation, verb: string, options: Options): void {
  if (!options.has('--package-lock-only --lockfile-only'))
    recordInstall(call, call.name as Install['tool'], verb, 'node_modules');
  if (!ADDS.test(verb) || options.has(KEEPS_LOCK)) return;
  // With a member named, that one's manifest changes. It lies in the same checkout as the lock file.
  if (options.operands.length > 1 && !options.has(MEMBERS)) modify(call, 'package.json');
  else append(call, entryOf(LOCK_FILES, call.name) ?? '');
}

const runIn = (outer: Invocation, words: string[], { state }: Invocation): ReturnType<Program> =>
  inSubshell(outer.state, outer.scope, (scope) => outer.run(words, state, scope));

const nodeManager: Program = (outer) => {
  // pnpm's `-w` means the workspace's root, and takes no value.
  const valued = outer.name === 'npm' ? `${VALUED} -w` : VALUED;
  const before = parseOptions(outer.args, { valued, ordered: true });
  const [verb = outer.name === 'yarn' ? 'install' : '', ...rest] = before.operands;
  if (/^(exec|dlx|x)$/.test(verb)) {
    const after = parseOptions(rest, { valued, ordered: true });
    return runIn(outer, after.operands, inFolder(outer, after.value(FOLDER) ?? before.value(FOLDER)));
  }
  // The member is not looked up. Its packages lie at the top of the workspace.
  if (outer.name === 'yarn' && verb === 'workspace' && ADDS.test(rest[1] ?? ''))
    return nodeManager({ ...outer, args: [...rest.slice(1), '--workspaces'] });
  const options = parseOptions(outer.args, { valued });
  const here = inFolder(outer, options.value(FOLDER));
  const call = inFolder(here, folderHolding(here, 'package.json'));
  const [, first] = options.operands;
  // Hooks such as `pretest` and `postinstall` run beside what is followed here.
  runsUnseen(here);
  if (options.has('-g --global --dry-run --help -h --version -v')) return undefined;
  // With no name, it only tells the package manager where this package is.
  if (verb === 'link' && first === undefined) return undefined;
  if (outer.name === 'yarn' && verb === 'workspaces' && first === 'focus')
    return install(call, 'workspaces focus', options);
  if (ADDS.test(verb) || ONLY_INSTALLS.test(verb)) return install(call, verb, options);
  if (options.has(MEMBERS)) return undefined;
  if (verb === 'init' && first === undefined) return write(here, 'package.json');
  if (verb === 'version' ? first : verb === 'pkg' && first !== 'get') return modify(call, 'package.json');
  const name = /^run(-script)?$/.test(verb) ? (first ?? '') : verb;
  // Only npm keeps the options that come before `--` for itself.
  const args =
    call.name === 'npm' ? (options.afterDashes ?? []) : outer.args.slice(outer.args.indexOf(name) + 1);
  const script = scriptOf(call, name);
  if (script !== undefined) return runStoredScript(call, 'sh', `${script} ${shellCommand(args)}`);
  // Where no script has that name, the others run a program that has.
  if (call.name !== 'npm' && name !== '' && !/^(patch|test|set|unlink|env|node)$/.test(name))
    runIn(outer, [name, ...args], here);
  return undefined;
};

const cargo: Program = (outer) => {
  const args = outer.args.filter((word) => !word.startsWith('+'));
  const options = parseOptions(args, { valued: '-C -p -F --package --manifest-path --features --config' });
  const here = inFolder(outer, options.value('-C'));
  const manifest = options.value('--manifest-path');
  const call = inFolder(here, manifest ? `${manifest}/..` : folderHolding(here, 'Cargo.toml'));
  const [verb, first] = options.operands;
  if (options.has('--dry-run --help -h') || args.includes('--check')) return;
  if (verb === 'fmt' || verb === 'fix' || (verb === 'clippy' && options.has('--fix'))) modify(call, '.');
  else if (first && /^(add|remove|rm)$/.test(verb ?? '')) modify(call, 'Cargo.toml');
  else runsUnseen(here);
};

export const PACKAGE_MANAGERS = byName<Program>({ 'npm pnpm yarn bun': nodeManager, cargo });
