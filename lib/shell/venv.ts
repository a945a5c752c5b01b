// Which Python environment a program runs from.
import { dirname } from 'node:path';
import type { Site } from './invocation.ts';
import { environmentOf } from './state.ts';
import { isKnown } from './text.ts';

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

/** The one that holds a program which is named by its path, or else the active one. */
export const venvOf = (site: Site, program = ''): Venv | undefined =>
  venvAt(
    site,
    program.includes('/') ? dirname(dirname(program)) : environmentOf(site.state).get('VIRTUAL_ENV')?.[0],
  );

/** The venv that a sourced file activates. One that was copied still names the folder in which it was made. */
export function activatedBy(site: Site, file: string, text: string): Venv | undefined {
  if (!/(^|\/)activate$/.test(file)) return undefined;
  const [, named] = /^\s*(?:export )?VIRTUAL_ENV=["']?(\/[^"'\n]*)/m.exec(text) ?? [];
  return venvAt(site, named ?? `${dirname(file)}/..`);
}
