// A bundle's manifest. docs/reference/formats.md describes it. It is outside input, so nothing in it is trusted.
import * as v from 'valibot';
import { parseJsonObject, refuseNewerVersion } from '../../formats/json.ts';
import { parseWith } from '../../formats/schema.ts';
import { portablePath } from '../../paths/windows.ts';
import { Refusal } from '../../system/refusal.ts';
import { isPlainName } from '../../system/text.ts';

export const MANIFEST = 'manifest.json';

export const BUNDLE_LIMITS = { bytes: 64 * 2 ** 30, entries: 200_000, manifest: 64 * 2 ** 20 } as const;

export const isRelativeName = (name: string): boolean =>
  !name.includes('\0') &&
  name.split('/').every((segment) => segment !== '' && segment !== '.' && segment !== '..');

const text = (isValid: (value: string) => boolean, expected: string) =>
  v.pipe(
    v.string(),
    v.maxLength(4096),
    v.rawCheck(({ dataset, addIssue }) => {
      if (dataset.typed && !isValid(dataset.value)) addIssue({ expected });
    }),
  );

const isAbsolute = (path: string): boolean => path.startsWith('/') && isRelativeName(path.slice(1));

const plainName = text(isPlainName, 'a plain name');
const relativeName = text(isRelativeName, 'a relative path without ".."');
const rootedPath = text((path) => path === '.' || isRelativeName(path), 'a relative path without ".."');
const absolutePath = v.pipe(
  text((path) => isAbsolute(portablePath(path)), 'an absolute path without ".."'),
  v.transform(portablePath),
);
const commitId = text((id) => /^([\da-f]{40}|[\da-f]{64})$/.test(id), "a commit's id");
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const timeMs = v.pipe(v.number(), v.minValue(0), v.maxValue(2 ** 43));

const file = v.object({ name: relativeName, size: count, sha256: v.string(), modifiedMs: timeMs });

const schema = v.object({
  version: v.literal(1),
  /** `path` says what the paths inside the files start with. No root commits: it cannot be told. */
  project: v.object({ path: absolutePath, rootCommits: v.array(commitId) }),
  checkouts: v.array(v.object({ path: v.union([rootedPath, absolutePath]), branch: v.nullable(v.string()) })),
  sessions: v.array(
    v.object({
      agent: plainName,
      id: plainName,
      /** An index into `checkouts`, and the session's folder relative to that checkout. */
      checkout: count,
      folder: rootedPath,
      /** The one that it was last on, if its transcript says. */
      branch: v.optional(v.string()),
      modifiedMs: timeMs,
      auxiliary: v.boolean(),
      files: v.array(file),
    }),
  ),
  /** With no `worktree`, the binding has ended. */
  bindings: v.optional(
    v.array(
      v.object({
        session: plainName,
        subagent: v.optional(plainName),
        worktree: v.optional(
          v.object({
            checkout: count,
            origin: v.picklist(['main', 'worktree']),
            heldAt: v.optional(commitId),
            inferred: v.optional(v.boolean()),
          }),
        ),
      }),
    ),
    [],
  ),
  shared: v.array(v.object({ agent: plainName, files: v.array(file) })),
  links: v.array(
    v.object({ commit: commitId, agent: plainName, session: plainName, times: v.array(v.string()) }),
  ),
});

export type Manifest = v.InferOutput<typeof schema>;
export type ListedFile = v.InferOutput<typeof file>;

/** The folder of a session's files, or of an agent's shared ones, below the bundle's own. */
export const folderInBundle = ({ agent, id = '@project' }: { agent: string; id?: string }): string =>
  `${agent}/${id}`;

export function parseManifest(content: string, bundle: string): Manifest {
  const name = `${MANIFEST} in ${bundle}`;
  const stored = parseJsonObject(content, name);
  refuseNewerVersion(stored.version, 1, bundle);
  const manifest = parseWith(schema, stored, name);
  const bound = manifest.bindings.flatMap(({ session: id, worktree }) =>
    worktree ? { id, ...worktree } : [],
  );
  const stray = [...manifest.sessions, ...bound].find(
    ({ checkout }) => checkout >= manifest.checkouts.length,
  );
  if (stray) throw new Refusal(`${name}: the session ${stray.id} names a checkout that is not listed.`);
  const folders = [...manifest.sessions, ...manifest.shared].map(folderInBundle);
  if (new Set(folders).size < folders.length) throw new Refusal(`${name}: a session is listed twice.`);
  return manifest;
}
