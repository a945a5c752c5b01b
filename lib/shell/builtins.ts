// The commands that change the shell itself.
import { resolve } from 'node:path';
import { evaluateTest } from './conditions.ts';
import { type Invocation, kindOf, type Program, resolvePath } from './invocation.ts';
import { parseOptions } from './options.ts';
import { noJumps, runText, type Scope } from './scope.ts';
import {
  assign,
  exportName,
  type Flow,
  flowOf,
  type GlobOption,
  merge,
  settle,
  type State,
  valueOf,
  valuesOf,
} from './state.ts';
import { byName, entryOf, isKnown, UNKNOWN } from './text.ts';
import { runsUnseen } from './unseen.ts';
import { activatedBy, withVenv } from './venv.ts';

function changeFolder(call: Invocation, typed: string, stack = call.state.stack): Flow {
  const { state, scope, args } = call;
  const isPlaced = typed.startsWith('/') || (state.cwd.startsWith('/') && !typed.startsWith(UNKNOWN));
  const isLogical =
    isPlaced && isKnown(typed.startsWith('/') ? typed : state.cwd + typed) && !args.includes('-P');
  const cwd = isLogical ? resolve(state.cwd, typed) : (resolvePath(call, typed) ?? UNKNOWN);
  const moved = { ...assign(state, 'OLDPWD', [state.cwd]), cwd, stack };
  const kind = kindOf(call, cwd);
  if (kind === 'folder' || scope.tracer.disk?.isPast) return { ok: moved };
  return kind === undefined || scope.tracer.disturbed ? { ok: moved, failed: state } : { failed: state };
}

const cd: Program = (call) => {
  const [typed = valueOf(call.state, 'HOME'), other] = parseOptions(call.args).operands;
  // zsh puts the second word in place of the first in the folder's path.
  if (other !== undefined && call.state.dialect !== 'bash') return changeFolder(call, UNKNOWN);
  if (typed === '-') call.scope.print(() => `${valueOf(call.state, 'OLDPWD')}\n`);
  return changeFolder(call, typed === '-' ? valueOf(call.state, 'OLDPWD') : typed);
};

const lostInStack = (state: State): Flow => flowOf({ ...state, cwd: UNKNOWN, stack: [] });

const pushd: Program = (call) => {
  const { state } = call;
  const args = call.args.filter((word) => word !== '-q');
  const [top = UNKNOWN, ...below] = state.stack;
  call.scope.print(() => UNKNOWN);
  if (args.some((word) => /^[-+]/.test(word) && word !== '--')) return lostInStack(state);
  return changeFolder(call, args.at(-1) ?? top, [state.cwd, ...(args.length > 0 ? state.stack : below)]);
};

const popd: Program = (call) => {
  const [top = UNKNOWN, ...below] = call.state.stack;
  call.scope.print(() => UNKNOWN);
  return call.args.length > 0 ? lostInStack(call.state) : changeFolder(call, top, below);
};

/** Assignments among its arguments were made when they were expanded, and only their names are left. */
const declare: Program = ({ name, args, state }) => {
  const options = parseOptions(args);
  const exports = name === 'export' ? !options.has('-n') : options.has('-x');
  const declared = options.operands.reduce((current, word) => {
    const [, variable = word, value] = /^(\w+)=([^]*)$/.exec(word) ?? [];
    if (name !== 'export' && options.has('-n -i -l -u')) return assign(current, variable, [UNKNOWN]);
    const assigned = value === undefined ? current : assign(current, variable, [value]);
    return exports ? exportName(assigned, variable) : assigned;
  }, state);
  return flowOf(declared, true);
};

const setAll = (state: State, names: string[], values: string[]): State =>
  names.filter((name) => /^\w+$/.test(name)).reduce((current, name) => assign(current, name, values), state);

/** The option that each name turns on or off. A `no` before the name does the opposite. */
const GLOB_OPTIONS = byName<[GlobOption, boolean]>({
  globstar: ['globstar', true],
  'dotglob globdots': ['dotglob', true],
  caseglob: ['nocaseglob', false],
  extendedglob: ['extendedglob', true],
});

function withGlobOptions(state: State, names: string[], isSet: boolean): State {
  const globOptions = new Set(state.globOptions);
  for (const typed of names) {
    const name = typed.toLowerCase().replaceAll('_', '');
    const [option, turnsOn] = entryOf(GLOB_OPTIONS, name.replace(/^no/, '')) ?? [];
    if (option) globOptions[turnsOn === (isSet !== name.startsWith('no')) ? 'add' : 'delete'](option);
  }
  return { ...state, globOptions };
}

/** Some options make zsh read words as bash does. */
function withZshOptions(state: State, names: string[]): State {
  if (state.dialect === 'bash') return state;
  const isLikeBash = /(^| )(k|ba)?sh|glob_?subst/i.test(names.join(' '));
  return { ...withGlobOptions(state, names, true), dialect: isLikeBash ? undefined : state.dialect };
}

const set: Program = ({ args, state: before }) => {
  const options = parseOptions(args, { valued: '-o -A', ordered: true });
  const state = withZshOptions(before, options.values('-o'));
  const array = options.value('-A');
  if (array !== undefined && state.dialect !== 'bash')
    return flowOf(assign(state, array, options.operands, true), true);
  const exitsOnError = state.exitsOnError || options.has('-e') || options.values('-o').includes('errexit');
  const setsArguments = options.afterDashes ?? /^[^+]/.test(options.operands[0] ?? '');
  return flowOf({ ...(setsArguments ? assign(state, '@', options.operands) : state), exitsOnError }, true);
};

/** zsh also shifts an array that is named. */
const shift: Program = ({ args, state }) => {
  const name = args.find((word) => /^[a-z_]\w*$/i.test(word)) ?? '@';
  const [count = '1'] = args.filter((word) => word !== name);
  const all = valuesOf(state, name);
  const left = /^\d+$/.test(count) && all.every(isKnown) ? all.slice(Number(count)) : [UNKNOWN];
  return flowOf(assign(state, name, left, true));
};

/** Only one plain line, read into one variable, is known. */
const read: Program = ({ args, state, scope }) => {
  const isPlain = /^(-r )?\w+$/.test(args.join(' ')) && !state.variables.has('IFS');
  const [, line = UNKNOWN] = (isPlain && /^([^\s\\]+)\n$/.exec(scope.input())) || [];
  return flowOf(setAll(state, args, [line]));
};

const jump: Program = ({ name, state, scope }) => {
  scope.jumps[name as keyof Scope['jumps']].push(state);
  return {};
};

/** Runs a function's body or a sourced file, from which `return` comes back. */
export function withReturn(scope: Scope, run: (scope: Scope) => Flow): Flow {
  const returned: State[] = [];
  const { ok, failed } = run({ ...scope, jumps: { ...scope.jumps, return: returned } });
  return { ok: merge(ok, ...returned), failed: merge(failed, ...returned) };
}

const source: Program = (call) => {
  const { part, state, scope } = call;
  const [file = '', ...args] = call.args;
  const text = scope.tracer.disk?.read(state.cwd, file);
  scope.tracer.disturbed = true;
  const venv = activatedBy(call, file, text);
  if (venv) return flowOf(withVenv(state, venv));
  if (text === undefined) return runsUnseen(call);
  const inFile = { ...scope, scriptCall: scope.scriptCall ?? part };
  const start = args.length > 0 ? assign(state, '@', args) : state;
  const after = settle(withReturn(inFile, (inner) => runText(text, start, inner)));
  return after ? flowOf(after) : {};
};

const trap: Program = ({ args, state, scope }) => {
  const words = args[0] === '--' ? args.slice(1) : args;
  const [action = '', ...signals] = words.length === 1 ? ['-', ...words] : words;
  if (/^-\w/.test(action)) return;
  function run(then: State, isSure: boolean): void {
    const inTrap = { ...scope, muted: scope.muted || !isSure, jumps: noJumps(), exitTrap: {} };
    if (action !== '-') runText(action, isSure ? then : { ...then, cwd: UNKNOWN }, inTrap);
  }
  // In zsh, one that a function sets runs when that function returns.
  const isForShell = state.dialect === 'bash' || scope.depth === 0;
  if (!isForShell || !signals.some((name) => /^(exit|0)$/i.test(name))) return run(state, false);
  scope.exitTrap.run?.(state, false);
  scope.exitTrap.run = run;
};

export const BUILTINS = byName<Program>({
  'cd chdir': cd,
  pushd,
  popd,
  set,
  shift,
  read,
  'export declare typeset local readonly': declare,
  'break continue return exit': jump,
  'source .': source,
  'true :': ({ state }) => flowOf(state, true),
  false: ({ state }) => flowOf(state, false),
  test: ({ args, state, scope }) => flowOf(state, evaluateTest(args, state, scope)),
  '[': ({ args, state, scope }) => flowOf(state, evaluateTest(args.slice(0, -1), state, scope)),
  shopt: ({ args: [flag = '', ...names], state }) =>
    flowOf(/^-[su]$/.test(flag) ? withGlobOptions(state, names, flag === '-s') : state, true),
  unsetopt: ({ args, state }) => flowOf(withGlobOptions(state, args, false)),
  'setopt emulate': ({ args, state }) => flowOf(withZshOptions(state, args)),
  deactivate: ({ state }) => flowOf(withVenv(state)),
  unset: ({ args, state }) => flowOf(setAll(state, args, []), true),
  'mapfile readarray getopts': ({ args, state }) => flowOf(setAll(state, args, [UNKNOWN])),
  let: ({ args, state }) => flowOf(setAll(state, args.join(' ').split(/\W+/), [UNKNOWN])),
  eval: ({ args, state, scope }) => runText(args.join(' '), state, scope),
  trap,
  wait: ({ scope }) => {
    for (const job of scope.jobs.splice(0)) job.detached = false;
  },
});
