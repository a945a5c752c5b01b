// Which Python environment a program runs from.
import { dirname } from 'node:path';
import type { Site } from './invocation.ts';
import { assign, environmentOf, exportName, type State, valueOf } from './state.ts';
import { isKnown, UNKNOWN } from './text.ts';

export interface Venv {
  /** As the command reaches it, and its real path. */
  typed: string;
  path: string;
}

export function venvAt({ state, scope }: Site, typed: string | undefined): Venv | undefined {
  const { disk } = scope.tracer;
  if (!typed || disk?.kindOf(state.cwd, `${typed}/pyvenv.cfg`) !== 'file') return undefined;
  const path = disk.resolve(state.cwd, typed);
  return path !== undefined && isKnown(path) ? { typed, path } : undefined;
}

/** The one that holds a program which is named by its path, or that the command puts first on `PATH`, or the active one. */
export function venvOf(site: Site, program = ''): Venv | undefined {
  if (program.includes('/')) return venvAt(site, dirname(dirname(program)));
  const [first = ''] = valueOf(site.state, 'PATH').split(':');
  const onPath = first.endsWith('/bin') ? venvAt(site, dirname(first)) : undefined;
  return onPath ?? venvAt(site, environmentOf(site.state).get('VIRTUAL_ENV')?.[0]);
}

/** The shell with another venv active, or with none. */
export const withVenv = (state: State, folder = ''): State =>
  exportName(assign(assign(state, 'PATH', [UNKNOWN]), 'VIRTUAL_ENV', [folder]), 'VIRTUAL_ENV');

/** The folder that a sourced file activates, which the command may have just made. A copy still names its original. */
export function activatedBy({ state, scope }: Site, file: string, text = ''): string | undefined {
  if (!/(^|\/)bin\/activate$/.test(file)) return undefined;
  const [, named] = /^\s*(?:export )?VIRTUAL_ENV=["']?(\/[^"'\n]*)/m.exec(text) ?? [];
  return scope.tracer.disk?.resolve(state.cwd, named ?? dirname(dirname(file))) ?? UNKNOWN;
}
