import { basename, dirname } from 'node:path';
import { contains, repath } from '../paths/containment.ts';
import { exists, isListed, isRespelling } from '../system/files.ts';
import { folderIdentity } from '../system/folder-identity.ts';
import { entryAt } from '../system/tree.ts';
import { copy } from './copy.ts';
import { makeFolder } from './folder.ts';
import { move } from './move.ts';
import type { Write } from './write.ts';

/** The writes of a plan as it is being made, and what the user should know about it. */
export class Draft {
  readonly writes: Write[] = [];
  readonly notes: string[] = [];
  /** The destination of each planned copy. */
  readonly copies = new Set<string>();
  /** What each symlink that the plan changes will lead to. */
  readonly links = new Map<string, string>();
  readonly #planned = new Set<string>();
  /** Where each planned move or copy comes from, by its destination. */
  readonly #sources = new Map<string, string>();

  add(...writes: Write[]): void {
    this.writes.push(...writes);
    for (const { paths } of writes) for (const path of paths) this.#planned.add(path);
  }

  note(text: string): void {
    if (!this.notes.includes(text)) this.notes.push(text);
  }

  /** Where the thing that the writes so far will put at a path is now. */
  sourceOf(path: string): string {
    for (let to = path; to !== dirname(to); to = dirname(to)) {
      const from = this.#sources.get(to);
      if (from !== undefined) return repath(path, to, from);
    }
    return path;
  }

  /** Whether a path is there now, or an earlier write will put something there. */
  isTaken(path: string): boolean {
    if (this.#planned.has(path) || exists(path)) return true;
    const source = this.sourceOf(path);
    return source !== path && exists(source);
  }

  /** Plans each missing folder by itself, so that `undo` removes exactly those. */
  ensureFolder(path: string, mode = 0o700): void {
    if (this.isTaken(path)) return;
    this.ensureFolder(dirname(path), mode);
    this.add(makeFolder({ path, mode }));
  }

  /** Moves a file or a folder, or copies it if the original is to stay. */
  transfer(from: string, to: string, keepOriginal: boolean): void {
    if (contains(from, to)) return;
    if (isRespelling(from, to)) return keepOriginal ? undefined : this.#respell(from, to);
    this.ensureFolder(dirname(to));
    // A symlink's identity would be that of its target.
    const identity =
      keepOriginal || entryAt(from)?.isSymbolicLink() !== false ? undefined : folderIdentity(from);
    this.add(keepOriginal ? copy({ from, to }) : move({ from, to, identity }));
    this.#sources.set(to, from);
    if (keepOriginal) this.copies.add(to);
  }

  /** On a volume that ignores case it is there already, and only the names that differ are changed. */
  #respell(from: string, to: string): void {
    if (from === to || this.#sources.has(to)) return;
    this.#respell(dirname(from), dirname(to));
    this.#sources.set(to, from);
    if (basename(from) !== basename(to) && !isListed(to))
      this.add(move({ from, to, identity: folderIdentity(from), respells: true }));
  }
}
