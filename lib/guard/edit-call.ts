import { dirname } from 'node:path';
import { typedPath } from '../paths/containment.ts';
import type { Effect } from '../shell/effects.ts';
import type { Root } from '../store/root.ts';
import { exists, isFolder, realEntry, realPath } from '../system/files.ts';
import { errorCode } from '../system/refusal.ts';
import type { Call, CallSource } from './call.ts';
import { listChanges } from './changes.ts';

export interface Edit extends CallSource, Pick<Call, 'tool' | 'isGuess' | 'ignoresBinding'> {
  /** As they were typed. */
  paths: readonly string[];
  /** Those of `paths` that it deletes or moves away. */
  deleted?: readonly string[] | undefined;
  /** Those of which it changes only a part. Any other is written whole. */
  partial?: readonly string[] | undefined;
  input?: unknown;
}

/** For a client's edit tool, and for an MCP tool that writes. */
export function editCall(root: Root, { paths, deleted = [], partial = [], input, ...source }: Edit): Call {
  const { cwd } = source;
  function effectOf(typed: string, order: number): Effect {
    const kind = deleted.includes(typed) ? 'delete' : 'write';
    const path = (kind === 'delete' ? realEntry : realPath)(typedPath(typed, cwd, root.env.HOME ?? '~'));
    const anchor = kind === 'delete' && !isFolder(path) ? dirname(path) : path;
    const discards = (kind === 'delete' || !partial.includes(typed)) && exists(path);
    return { kind, path, anchor, typed, discards, part: '', cwd, order, conditional: false };
  }
  const effects = paths.flatMap((typed, order) => {
    try {
      return effectOf(typed, order);
    } catch (error) {
      // Nothing can be written through a loop of symlinks, and the call's other paths still count.
      if (errorCode(error) === 'ELOOP') return [];
      throw error;
    }
  });
  return { ...source, input: [source.tool, paths, input], changes: listChanges(effects, [cwd]) };
}
