// git: which repository it works on, and what it does there.
import { basename } from 'node:path';
import type { GitAction, GitCall, SharedAction, Uncommitted } from '../effects.ts';
import { fillFolder, inFolder, type Invocation, kindOf, type Program } from '../invocation.ts';
import { record, resolvePath, write } from '../invocation.ts';
import { type Options, parseOptions } from '../options.ts';
import { originOf } from '../origin.ts';
import { environmentOf, type Flow, flowOf } from '../state.ts';
import { entryOf, isKnown, SOME_FILE, UNKNOWN } from '../text.ts';
import { mayDestroy, runsUnseen } from '../unseen.ts';
import { GIT_VALUED } from './git-options.ts';
import { SHARED } from './git-shared.ts';
import { GIT_READERS, SUBCOMMANDS } from './git-subcommands.ts';
import { UNCOMMITTED } from './git-uncommitted.ts';
import { appliedFiles } from './patches.ts';

const isSubcommand = (verb: string): boolean =>
  Object.hasOwn(SUBCOMMANDS, verb) || GIT_READERS.includes(verb);

/** Whether these words, after `git`, name one of its subcommands. */
export const isGitCommand = (args: string[]): boolean =>
  isSubcommand(parseOptions(args, { valued: GIT_VALUED, ordered: true }).operands[0] ?? '');

function recordNewCheckout(call: Invocation, typed: string | undefined): void {
  const path = typed === undefined ? undefined : resolvePath(call, typed);
  if (
    path === undefined ||
    kindOf(call, `${path}/.git`) === 'folder' ||
    kindOf(call, `${path}/.git`) === 'file'
  )
    return;
  record(call, { kind: 'new-checkout', path });
  if (kindOf(call, path) === 'missing') call.scope.tracer.disk?.plan(path, { kind: 'folder' });
}

function worktree(call: Invocation, args: string[]): GitAction[] {
  const options = parseOptions(args, { valued: '-b -B --reason' });
  const [verb, typed, destination] = options.operands;
  if (verb === 'add' || verb === 'move') recordNewCheckout(call, verb === 'add' ? typed : destination);
  if (typed === undefined) return [];
  const path = resolvePath(call, typed);
  if (verb === 'move')
    recordShared(call, [{ type: 'move-worktree', typed, path }], gitCall(call, ['worktree', ...args]));
  if (verb !== 'remove') return [];
  if (path !== undefined && isKnown(path)) call.scope.tracer.disk?.plan(path, { kind: 'missing' });
  return [{ type: 'remove-worktree', forced: options.has('-f --force'), typed, path }];
}

/** The files that it writes apart from a checkout's own. */
function recordOutputs(call: Invocation, verb: string, args: string[]): void {
  const options = parseOptions(args, {
    valued: '-o -b -c -L --output --output-directory --branch --depth --marker-size --diff-algorithm',
  });
  const [first, second] = options.operands;
  if (verb === 'clone') recordNewCheckout(call, second ?? (first && basename(first, '.git')));
  if (verb === 'init' && kindOf(call, `${first ?? '.'}/HEAD`) !== 'file')
    recordNewCheckout(call, first ?? '.');
  if (verb === 'bundle' && first === 'create' && second && second !== '-') write(call, second);
  if (verb === 'merge-file' && first && !options.has('-p --stdout --object-id')) write(call, first);
  if (verb === 'format-patch' && !options.has('--stdout --output'))
    fillFolder(call, options.value('-o --output-directory') ?? '.');
  if (/^(archive|diff|log|show|format-patch)$/.test(verb))
    for (const file of options.values(verb === 'archive' ? '-o --output' : '--output')) write(call, file);
}

function answer(call: Invocation, words: string[]): string | undefined {
  const listsFiles = /^(ls-files|diff .*--name-only|grep (.* )?-l)\b/.test(words.join(' '));
  if (listsFiles) return `${SOME_FILE}\n`;
  const folder = resolvePath(call, '.');
  const { disk, askGit } = call.scope.tracer;
  // A folder that is not there yet may become a checkout of its own.
  return folder && disk?.entryBefore(folder).kind === 'folder' ? askGit?.(folder, words) : undefined;
}

function gitCall(call: Invocation, words: string[], global?: Options, uncommitted?: Uncommitted): GitCall {
  const environment = environmentOf(call.state);
  const placed = (typed: string | undefined): string | undefined =>
    typed === undefined ? undefined : (resolvePath(call, typed) ?? UNKNOWN);
  return {
    folder: placed('.') ?? UNKNOWN,
    gitDir: placed(global?.value('--git-dir') ?? environment.get('GIT_DIR')?.[0]),
    workTree: placed(global?.value('--work-tree') ?? environment.get('GIT_WORK_TREE')?.[0]),
    settings: global?.values('-c') ?? [],
    words,
    uncommitted,
  };
}

function recordActions(call: Invocation, actions: GitAction[], where: GitCall): void {
  const usesOtherIndex =
    environmentOf(call.state).has('GIT_INDEX_FILE') &&
    /^(add|rm|read-tree|update-index|apply)$/.test(where.words[0] ?? '');
  for (const given of actions) {
    const action = given.type === 'change' && usesOtherIndex ? { ...given, state: false } : given;
    record(call, { kind: 'git', action, ...where, afterOpenMerge: call.state.openMerge });
  }
}

function recordShared(call: Invocation, actions: SharedAction[], where: GitCall): void {
  const { shared } = call.scope.tracer.trace;
  for (const action of call.scope.muted ? [] : actions) shared.push({ action, ...where, ...originOf(call) });
}

/** Run on a repository that is there already, it marks that one as bare. */
function recordBareInit(call: Invocation, { operands: [typed] }: Options, where: GitCall): void {
  const gitDir = typed === undefined ? (where.gitDir ?? where.folder) : resolvePath(call, typed);
  const action: SharedAction = { type: 'config', key: 'core.bare', value: 'true', perWorktree: false };
  if (gitDir && kindOf(call, `${gitDir}/HEAD`) === 'file') recordShared(call, [action], { ...where, gitDir });
}

/** A merge that fails is left unfinished, and so is one that was told not to commit. */
function flowAfter({ state }: Invocation, [action]: GitAction[], options: Options): Flow {
  const [open, closed] = [true, false].map((openMerge) => ({ ...state, openMerge }));
  if (action?.type === 'commit') return { ok: closed, failed: state };
  if (action?.type !== 'land') return flowOf(state);
  return { ok: options.has('--squash --no-commit -n') ? open : state, failed: open };
}

export const git: Program = (outer) => {
  const global = parseOptions(outer.args, { valued: GIT_VALUED, ordered: true });
  const call = global.values('-C').reduce((site, folder) => inFolder(site, folder), outer);
  const [verb = '', ...args] = global.operands;
  const subcommand = entryOf(SUBCOMMANDS, verb);
  const options = parseOptions(args, subcommand);
  if (global.has('--help --version -h') || options.has(`${subcommand?.unless ?? ''} --help -h`))
    return undefined;
  // git fails at once where `-C` names no folder.
  if (kindOf(call, '.') === 'missing' && !call.scope.tracer.disturbed) return undefined;
  const isRedirected = global.has('--git-dir --work-tree') || call.state.exported.has('GIT_DIR');
  const output = isRedirected ? undefined : answer(call, global.operands);
  if (output !== undefined) {
    call.scope.print(() => output);
    return flowOf(outer.state, isKnown(output) || undefined);
  }
  recordOutputs(call, verb, args);
  const actions = verb === 'worktree' ? worktree(call, args) : (subcommand?.actions(options) ?? []);
  const [action] = actions;
  const target = action?.type === 'switch' && !isRedirected ? action.name : undefined;
  if (target !== undefined && answer(call, ['branch', '--show-current']) === `${target}\n`)
    return flowOf(outer.state, true);
  const isPath = (word: string): boolean =>
    word !== '' && (/^:|[*?[]/.test(word) || kindOf(call, word, false) !== 'missing');
  const isPatch = verb === 'apply' && action?.type === 'change' && action.files && !isRedirected;
  const patched = isPatch ? appliedFiles(call, options) : [];
  const atStake = entryOf(UNCOMMITTED, verb)?.(options, isPath);
  const uncommitted = atStake && patched.length > 0 ? { ...atStake, pathspecs: patched } : atStake;
  const where = gitCall(call, global.operands, global, uncommitted);
  recordShared(call, entryOf(SHARED, verb)?.(options) ?? [], where);
  if (verb === 'init' && options.has('--bare')) recordBareInit(call, options, where);
  recordActions(call, actions, where);
  for (const file of patched) write(call, file);
  // With a word that is not known, `git checkout "$X"` is no proof of a change, but may still discard a file.
  if (actions.length === 0 && where.uncommitted?.fate === 'discarded') mayDestroy(call);
  const runsCommand = /^(submodule (\S+ )*foreach|bisect run)\b/.test(global.operands.join(' '));
  if (runsCommand || !(verb === '' || isSubcommand(verb))) runsUnseen(call);
  return flowAfter(outer, actions, options);
};

/** With one of these as its second word, `gh` writes no file. */
export const GH_READERS = ['view', 'list', 'diff', 'checks', 'status', 'watch'];

export const gh: Program = (call) => {
  const [noun, verb = ''] = call.args;
  if (GH_READERS.includes(verb) || call.args.includes('--help')) return;
  if (noun !== 'pr' || verb !== 'checkout') return runsUnseen(call);
  const action: GitAction = { type: 'change', files: true, state: true, resolves: false, paths: [] };
  recordActions(call, [action], gitCall(call, []));
};
