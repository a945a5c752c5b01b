// Makes a private copy of a tree that is in use, and brings it up to date.
import {
  chmodSync,
  constants,
  copyFileSync,
  lchownSync,
  linkSync,
  mkdirSync,
  rmdirSync,
  type Stats,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { Refusal, unlessMissing } from '../system/refusal.ts';
import { copyWithAttributes, mayHaveAcl } from '../system/system-copy.ts';
import { plural, printable } from '../system/text.ts';
import {
  childrenOf,
  entryAt,
  parentOf,
  pathIn,
  sameContent,
  type Subpath,
  walkTree,
} from '../system/tree.ts';
import { isTransient } from './transient.ts';
import type { WriteContext } from './write.ts';

export type Entry = [subpath: Subpath, stats: Stats];

/** Read-only folders, such as Go's module cache, cannot be changed as they are. */
export function makeWritable(path: Buffer, stats: Stats): void {
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
}

/** Deletes without a look. Only for a staged copy whose source is whole. */
export function removeStaged(top: string, subpath: Subpath = ''): void {
  const path = pathIn(top, subpath);
  const stats = entryAt(path);
  if (!stats) return;
  if (!stats.isDirectory()) return unlinkSync(path);
  makeWritable(path, stats);
  for (const child of childrenOf(top, subpath)) removeStaged(top, child);
  rmdirSync(path);
}

function keepModeAndTimes(path: Buffer | string, stats: Stats): void {
  chmodSync(path, stats.mode);
  utimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** A carry copies hundreds of transcripts, each by itself, and they are not worth a process each. */
function copyTranscript(from: string, to: string, stats: Stats): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  if (process.getuid?.() === 0) lchownSync(to, stats.uid, stats.gid);
  keepModeAndTimes(to, stats);
}

/** Copies entries to free names, in their order. Those that are one file stay one. Returns cp's complaints. */
function copyEntries(from: string, to: string, entries: Entry[]): string[] {
  const [subpath, top] = entries[0] ?? [];
  if (subpath === '' && top?.isFile() && !mayHaveAcl(top)) {
    unlessMissing(() => copyTranscript(from, to, top));
    return [];
  }
  const copyAll = (some: Entry[]): string[] =>
    copyWithAttributes(some.map(([name]) => [pathIn(from, name), pathIn(to, name)]));
  const fileOf = ([, { dev, ino }]: Entry): string => `${dev} ${ino}`;
  const firsts = new Map(entries.toReversed().map((entry) => [fileOf(entry), entry]));
  const isFirst = (entry: Entry): boolean =>
    !entry[1].isFile() || entry[1].nlink === 1 || firsts.get(fileOf(entry)) === entry;
  const complaints = copyAll(entries.filter(isFirst));
  function isLinked(entry: Entry): boolean {
    try {
      linkSync(pathIn(to, firsts.get(fileOf(entry))![0]), pathIn(to, entry[0]));
      return true;
    } catch {
      // Not every volume has hard links.
      return false;
    }
  }
  return [...complaints, ...copyAll(entries.filter((entry) => !isFirst(entry) && !isLinked(entry)))];
}

/** Replaces some files of a staged copy, as far as it can. Only a comparison shows which have arrived. */
export function bringOver(from: string, to: string, files: Entry[]): void {
  const hasRoom = ([subpath]: Entry): boolean => {
    try {
      if (subpath !== '') mkdirSync(pathIn(to, parentOf(subpath)), { recursive: true });
      removeStaged(to, subpath);
      return true;
    } catch {
      return false;
    }
  };
  copyEntries(from, to, files.filter(hasRoom));
}

/** The time of change moves with a mode or an ACL too. The top's also moves when it is renamed aside. */
const stampOf = ([subpath, { ino, size, mtimeMs, ctimeMs }]: Entry): string =>
  `${ino} ${size} ${mtimeMs} ${subpath === '' ? '' : ctimeMs}`;

/** git writes an object before the ref that names it, so copying in the other order catches no ref without one. */
const copyRank = (subpath: Subpath): number =>
  subpath.endsWith('/objects') ? 2 : subpath.endsWith('/packed-refs') ? 1 : 0;

/** A staged copy. It goes by sizes and times, so it does not prove that the source may be deleted. */
export class Mirror {
  readonly #copy: string;
  readonly #context: WriteContext;
  /** Each entry of the source, as it was just before it was copied. */
  readonly #stamps = new Map<Subpath, string>();
  #source = '';
  #queue: Entry[] = [];
  /** The folders of the copy that this pass has written in. */
  readonly #opened = new Set<Subpath>();
  #isChanged = false;

  constructor(copy: string, context: WriteContext) {
    [this.#copy, this.#context] = [copy, context];
    // What a stopped run has copied may look right, and be out of date or never have reached the disk.
    removeStaged(copy);
  }

  /** Makes the copy like `source`. Returns whether it found anything to do. */
  update(source: string): boolean {
    [this.#source, this.#isChanged] = [source, false];
    const top = entryAt(source);
    if (top) this.#visit(['', top]);
    this.#copyQueued();
    for (const folder of this.#opened) {
      const stats = entryAt(pathIn(source, folder));
      if (stats?.isDirectory()) unlessMissing(() => keepModeAndTimes(pathIn(this.#copy, folder), stats));
    }
    this.#opened.clear();
    return this.#isChanged;
  }

  #clear(subpath: Subpath): void {
    const folder = subpath === '' ? undefined : pathIn(this.#copy, parentOf(subpath));
    const stats = folder && entryAt(folder);
    if (folder && stats) {
      makeWritable(folder, stats);
      this.#opened.add(parentOf(subpath));
    }
    removeStaged(this.#copy, subpath);
    this.#isChanged = true;
  }

  #visit(entry: Entry): void {
    const [subpath, stats] = entry;
    const copy = entryAt(pathIn(this.#copy, subpath));
    const isAsCopied = copy !== undefined && this.#stamps.get(subpath) === stampOf(entry);
    if (stats.isDirectory() && copy?.isDirectory()) {
      if (!isAsCopied) this.#opened.add(subpath);
      this.#stamps.set(subpath, stampOf(entry));
      this.#visitChildren(subpath);
    } else if (!isAsCopied) {
      this.#clear(subpath);
      this.#queue.push(entry);
    }
  }

  #visitChildren(folder: Subpath): void {
    const names = childrenOf(this.#source, folder).sort((a, b) => copyRank(a) - copyRank(b));
    const [wanted, copied] = [new Set(names), new Set(childrenOf(this.#copy, folder))];
    for (const child of copied) if (!wanted.has(child)) this.#clear(child);
    for (const child of names) {
      if (copyRank(child) > 0) this.#copyQueued();
      const stats = entryAt(pathIn(this.#source, child));
      if (!stats || isTransient(this.#source, child, stats)) {
        if (copied.has(child)) this.#clear(child);
      } else if (!copied.has(child) && entryAt(pathIn(this.#copy, child))) {
        throw nameClash(pathIn(this.#source, child).toString());
      } else this.#visit([child, stats]);
    }
  }

  #copyQueued(): void {
    const [source, copy, queue] = [this.#source, this.#copy, this.#queue];
    if (queue.length === 0) return;
    this.#queue = [];
    const [wanted, transient]: [Subpath[], Subpath[]] = [[], []];
    for (const [top] of queue) {
      for (const entry of walkTree(source, top)) {
        this.#stamps.set(entry[0], stampOf(entry));
        (isTransient(source, ...entry) ? transient : wanted).push(entry[0]);
      }
    }
    this.#context.progress(`Copying ${plural(wanted.length, 'file')}`);
    const complaints = copyEntries(source, copy, queue);
    for (const subpath of transient) this.#clear(subpath);
    if (complaints.length === 0) return;
    // cp also complains of a file that has gone meanwhile, and of attributes that the new volume cannot hold.
    const [cause = complaints[0] ?? '', ...others] = complaints.filter(
      (line) => !line.includes('no such file'),
    );
    if (wanted.some((subpath) => this.#isMissing(subpath))) throw new Refusal(printable(cause));
    if (!cause.includes('no such file'))
      this.#context.note(
        `Every file of ${source} was copied, but not all attributes: ${printable(cause)}` +
          (others.length > 0 ? `, and ${others.length} more.` : '.'),
      );
  }

  /** One that has changed since it was listed is for the next pass. */
  #isMissing(subpath: Subpath): boolean {
    const [original, copy] = [pathIn(this.#source, subpath), pathIn(this.#copy, subpath)];
    if (entryAt(copy)?.isDirectory() || sameContent(original, copy)) return false;
    const stats = entryAt(original);
    return stats !== undefined && stampOf([subpath, stats]) === this.#stamps.get(subpath);
  }
}

export const nameClash = (path: string, twin = 'another name in its folder'): Refusal =>
  new Refusal(
    `Cannot copy ${printable(path)}: the new volume takes it and ${printable(twin)} for the same name, and one of them would be lost. Rename one first.`,
  );
