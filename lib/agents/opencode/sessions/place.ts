// The client files a session under a project, which is a repository with all its clones, or `global` outside git.
import { createHash } from 'node:crypto';
import { dirname, join, relative } from 'node:path';
import * as v from 'valibot';
import { checkoutAt } from '../../../checkout/checkout.ts';
import { gitText, placeAt } from '../../../checkout/git.ts';
import type { Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readBytes } from '../../../system/read.ts';
import { type Database, query } from '../../../system/sqlite.ts';
import type { Draft } from '../../../writes/draft.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { changeDatabase } from './database.ts';

export const OUTSIDE_GIT = 'global';

/** The columns of a session that say where it runs. `path` is `directory` relative to its checkout, or to `/`. */
export const placeSchema = v.object({ project_id: v.string(), directory: absolutePath, path: v.string() });

export type Place = v.InferOutput<typeof placeSchema>;

/** The host and path of a network remote, as the client spells them. */
export function remoteName(url: string): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const [, host = '', path = ''] = parsed
    ? ['', parsed.hostname, parsed.pathname]
    : (/^(?:[^@/:]+@)?([^/:]+):(.+)$/.exec(url) ?? []);
  const name = path
    .replace(/^\/+/, '')
    .replace(/\.git\/?$/, '')
    .replace(/\/+$/, '');
  return host && name && parsed?.protocol !== 'file:' ? `${host.toLowerCase()}/${name}` : undefined;
}

/** The id that the client has noted in the repository, or else the one that it will work out at its first start. */
function projectIdAt(root: Root, top: string): string | undefined {
  const checkout = checkoutAt(top);
  if (!checkout) return undefined;
  const noted = readBytes(join(checkout.commonDir, 'opencode'), LIMITS.pointerFile)?.toString().trim();
  if (noted && /^\w+$/.test(noted)) return noted;
  const git = (...args: string[]): string => gitText(placeAt(root, top), args, { accept: [2, 128] });
  const remote = remoteName(git('remote', 'get-url', 'origin'));
  if (remote !== undefined) return createHash('sha1').update(`git-remote:${remote}`).digest('hex');
  return git('rev-list', '--max-parents=0', 'HEAD').split('\n').sort()[0] || OUTSIDE_GIT;
}

/** A project's row, which a session's cannot be without. */
export const projectRow = defineWrite(
  'opencode-project',
  v.object({ file: absolutePath, id: v.string(), top: absolutePath, madeMs: v.number() }),
  {
    summary: () => undefined,
    paths: ({ file }) => [file],
    sharesPhase: true,
    apply: ({ file, id, top, madeMs }) =>
      changeDatabase(file, (database) => {
        const sql = `INSERT OR IGNORE INTO project (id, worktree, vcs, sandboxes, time_created, time_updated)
          VALUES (given(0), given(1), nullif(given(2), ''), '[]', given(3), given(3))`;
        query(database, sql, id, top, id === OUTSIDE_GIT ? '' : 'git', String(madeMs));
      }),
    // Deleting a project deletes its sessions. One that the client has used since stays.
    undo: ({ file, id, madeMs }) =>
      changeDatabase(file, (database) => {
        const sql = `DELETE FROM project WHERE id = given(0) AND time_updated = given(1)
          AND NOT EXISTS (SELECT 1 FROM session WHERE project_id = given(0))`;
        query(database, sql, id, String(madeMs));
      }),
  },
);

/** Where sessions of one database go, once the writes so far are made. */
export class Places {
  readonly #root: Root;
  readonly #draft: Draft;
  readonly #file: string;
  readonly #ids = new Map<string, string | undefined>();
  readonly #projects: Set<unknown>;

  constructor(root: Root, draft: Draft, file: string, database: Database | undefined) {
    [this.#root, this.#draft, this.#file] = [root, draft, file];
    this.#projects = new Set(database ? query(database, 'SELECT give(id) FROM project').flat() : []);
  }

  /** The top of the checkout that holds a folder, or `/`. */
  topOf(folder: string): string {
    return folder === '/' || this.#draft.isTaken(join(folder, '.git')) ? folder : this.topOf(dirname(folder));
  }

  /** Undefined for a worktree that is yet to be made or mended. */
  projectOf(folder: string): string | undefined {
    const top = this.topOf(folder);
    if (!this.#ids.has(top))
      this.#ids.set(top, top === '/' ? OUTSIDE_GIT : projectIdAt(this.#root, this.#draft.sourceOf(top)));
    return this.#ids.get(top);
  }

  /** Plans the project's row if there is none. */
  ensure(directory: string, id: string, top = this.topOf(directory)): Place {
    if (!this.#projects.has(id))
      this.#draft.add(
        projectRow({ file: this.#file, id, top: id === OUTSIDE_GIT ? '/' : top, madeMs: Date.now() }),
      );
    this.#projects.add(id);
    return { project_id: id, directory, path: relative(top, directory) };
  }
}
