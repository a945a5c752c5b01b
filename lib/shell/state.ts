// What is known of a shell at one point of a command line.
import { basename } from 'node:path';
import type { Function as FunctionNode } from 'unbash';
import { UNKNOWN } from './text.ts';

/** Every Bourne shell but zsh counts as bash. */
export type Dialect = 'bash' | 'zsh' | undefined;

/** By bash's names. zsh always has `globstar`, and only zsh has `extendedglob`. */
export type GlobOption = 'globstar' | 'dotglob' | 'nocaseglob' | 'extendedglob';

export interface State {
  readonly dialect: Dialect;
  /** Those that the command has turned on. */
  readonly globOptions: ReadonlySet<GlobOption>;
  /** As `$PWD` has it: through symlinks. */
  readonly cwd: string;
  /** The folders that `popd` returns to, nearest first. */
  readonly stack: readonly string[];
  /** Each is a list, as an array is. One that is absent is unknown, since a profile may have set it. */
  readonly variables: ReadonlyMap<string, readonly string[]>;
  /** Those that are known to be arrays. zsh takes the index of any other for a character's. */
  readonly arrays: ReadonlySet<string>;
  readonly exported: ReadonlySet<string>;
  readonly functions: ReadonlyMap<string, { node: FunctionNode; source: string }>;
  readonly exitsOnError: boolean;
  readonly openMerge: boolean;
}

/** The states in which a command may succeed and fail. Neither is there after `exit`. */
export interface Flow {
  ok?: State | undefined;
  failed?: State | undefined;
}

const MAX_VARIABLES = 500;
const MAX_ELEMENTS = 1000;

function dialectOf(shell: string | undefined): Dialect {
  const name = basename(shell ?? '');
  if (name.startsWith('zsh')) return 'zsh';
  return /^(ba|da|k|a)?sh\b/.test(name) ? 'bash' : undefined;
}

export const newShell = (
  shell: string | undefined,
  cwd: string,
  environment: Map<string, readonly string[]>,
): State => ({
  dialect: dialectOf(shell),
  globOptions: new Set(),
  arrays: new Set(),
  cwd,
  stack: [],
  variables: environment,
  exported: new Set(environment.keys()),
  functions: new Map(),
  exitsOnError: false,
  openMerge: false,
});

export const flowOf = (state: State, succeeds?: boolean): Flow => ({
  ok: succeeds === false ? undefined : state,
  failed: succeeds === true ? undefined : state,
});

export const valuesOf = (state: State, name: string): readonly string[] =>
  name === 'PWD' ? [state.cwd] : (state.variables.get(name) ?? [UNKNOWN]);

export const valueOf = (state: State, name: string): string => valuesOf(state, name)[0] ?? '';

export function assign(state: State, name: string, values: readonly string[], isArray = false): State {
  if (state.variables.size >= MAX_VARIABLES && !state.variables.has(name)) return state;
  const kept = values.length > MAX_ELEMENTS ? [UNKNOWN] : values;
  const arrays = new Set(state.arrays);
  if (isArray) arrays.add(name);
  else arrays.delete(name);
  return { ...state, arrays, variables: new Map(state.variables).set(name, kept) };
}

export const exportName = (state: State, name: string): State =>
  state.variables.has(name) ? { ...state, exported: new Set(state.exported).add(name) } : state;

/** The variables that a program inherits. */
export const environmentOf = (state: State): Map<string, readonly string[]> =>
  new Map([...state.variables].filter(([name, values]) => state.exported.has(name) && values.length > 0));

const same = (one: readonly string[], other: readonly string[]): boolean =>
  one.length === other.length && one.every((value, index) => value === other[index]);

function mergeTwo(one: State, other: State): State {
  if (one === other) return one;
  const names = [...one.variables.keys(), ...other.variables.keys()];
  const agreed = (name: string): readonly string[] =>
    same(valuesOf(one, name), valuesOf(other, name)) ? valuesOf(one, name) : [UNKNOWN];
  return {
    dialect: one.dialect === other.dialect ? one.dialect : undefined,
    globOptions: new Set([...one.globOptions].filter((name) => other.globOptions.has(name))),
    arrays: new Set([...one.arrays].filter((name) => other.arrays.has(name))),
    cwd: one.cwd === other.cwd ? one.cwd : UNKNOWN,
    stack: same(one.stack, other.stack) ? one.stack : [UNKNOWN],
    variables: new Map(names.map((name) => [name, agreed(name)])),
    exported: new Set([...one.exported, ...other.exported]),
    functions: new Map([...one.functions, ...other.functions]),
    exitsOnError: one.exitsOnError || other.exitsOnError,
    openMerge: one.openMerge || other.openMerge,
  };
}

/** What holds whichever way was taken. */
export const merge = (...states: (State | undefined)[]): State | undefined =>
  states.reduce((one, other) => (one && other ? mergeTwo(one, other) : (one ?? other)), undefined);

export const settle = ({ ok, failed }: Flow): State | undefined => merge(ok, failed);

export const mergeFlows = (flows: Flow[]): Flow => ({
  ok: merge(...flows.map(({ ok }) => ok)),
  failed: merge(...flows.map(({ failed }) => failed)),
});

export const mapFlow = ({ ok, failed }: Flow, change: (state: State) => State): Flow => ({
  ok: ok && change(ok),
  failed: failed && change(failed),
});
