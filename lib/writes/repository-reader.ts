// What an original's repository still holds of the files of its copy, though it has moved on since.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gitText, placeAt } from '../checkout/git.ts';
import type { Root } from '../store/root.ts';

/** Bounds the cost in a long history. An older version of a file is taken for the copy's own. */
const RECENT_COMMITS = 5000;

/** No program that the repository names is started, and a partial clone fetches nothing. */
const LOCAL_ONLY = ['core.fsmonitor=false', 'protocol.allow=never'];

export class RepositoryReader {
  readonly #root: Root;
  readonly #gitDir: string;
  #recent: Set<string> | undefined;

  constructor(root: Root, gitDir: string) {
    this.#root = root;
    this.#gitDir = gitDir;
  }

  /** `indexFile` stands in for the repository's own index. */
  #lines(
    args: string[],
    { input = '', indexFile = undefined as string | undefined, accept = [] as number[] } = {},
  ): string[] {
    const { cwd, env } = placeAt(this.#root, this.#gitDir);
    const place = { cwd, env: { ...env, GIT_DIR: cwd, GIT_INDEX_FILE: indexFile } };
    return gitText(place, args, { input, accept, settings: LOCAL_ONLY }).split('\n').filter(Boolean);
  }

  #stashes(): string[] {
    return this.#lines(['rev-list', '--walk-reflogs', 'refs/stash', '--'], { accept: [128] });
  }

  #allObjects(): string[] {
    return this.#lines(['cat-file', '--batch-all-objects', '--unordered', '--batch-check=%(objectname)']);
  }

  #staged(indexFile: string): string[] {
    return this.#lines(['ls-files', '--stage'], { indexFile }).flatMap(
      (line) => /^1[02]0\d{3} (\w+)/.exec(line)?.[1] ?? [],
    );
  }

  /** An object that no ref leads to does not count: git will delete it. */
  #isCommitted(id: string): boolean {
    const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', `-${RECENT_COMMITS}`];
    this.#recent ??= new Set(this.#lines([...args, '--all', ...this.#stashes()]));
    return this.#recent.has(id);
  }

  /** The file is hashed as it is, since git's filters are programs that a repository names. */
  hasCommitted(file: Buffer): boolean {
    const content = readFileSync(file);
    return ['sha1', 'sha256'].some((algorithm) =>
      this.#isCommitted(
        createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest('hex'),
      ),
    );
  }

  /** Whether all that an index lists is committed here, or is listed in this repository's own `twin`. */
  hasStaged(indexFile: string, twin: string): boolean {
    const staged = new Set(this.#staged(twin));
    return this.#staged(indexFile).every((id) => staged.has(id) || this.#isCommitted(id));
  }

  hasObjectsOf(copy: RepositoryReader): boolean {
    const own = new Set(this.#allObjects());
    return copy.#allObjects().every((id) => own.has(id));
  }

  /** Whether each branch, tag, HEAD and stash of the copy is part of this repository's history. */
  hasHistoryOf(copy: RepositoryReader): boolean {
    const tips = [
      ...copy.#lines(['rev-list', '--no-walk', '--exclude=refs/remotes/*', '--all']),
      ...copy.#stashes(),
    ];
    const input = `${[...tips, ...this.#stashes().map((id) => `^${id}`)].join('\n')}\n`;
    return this.#lines(['rev-list', '-1', '--stdin', '--not', '--all'], { input }).length === 0;
  }
}
