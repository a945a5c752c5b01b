// Where `wrap` has changed a server that no client's own state lists, so that `init` and `uninstall` find it again.
import { join, relative } from 'node:path';
import * as v from 'valibot';
import type { ServerEntry, ServerPlaces } from '../agents/contract/servers.ts';
import { findCheckout } from '../checkout/checkout.ts';
import { findProject, listCheckouts } from '../checkout/project.ts';
import { readJsonObject, refuseNewerVersion } from '../formats/json.ts';
import { parseWith } from '../formats/schema.ts';
import { contains, repath } from '../paths/containment.ts';
import { readRegistry } from '../store/registry.ts';
import { formerHome } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { writeDurable } from '../system/durable.ts';
import { isFolder } from '../system/files.ts';
import { withFolderLock } from '../system/folder-lock.ts';
import { LIMITS } from '../system/limits.ts';

const paths = v.array(v.string());

const schema = v.object({
  version: v.literal(1),
  agents: v.record(v.string(), v.object({ files: paths, checkouts: paths, folders: paths })),
});

const NOWHERE = { files: [], checkouts: [], folders: [] };

const recordFile = (root: Root): string => statePath(root, 'wrapped.json');

function readRecord(root: Root): v.InferOutput<typeof schema>['agents'] {
  const stored = readJsonObject(recordFile(root), LIMITS.configFile);
  refuseNewerVersion(stored?.version, 1, recordFile(root));
  return stored ? parseWith(schema, stored, recordFile(root)).agents : {};
}

const including = (list: string[], path: string): string[] => [...new Set([...list, path])];

export function recordWrapped(root: Root, agent: string, { scope, file }: ServerEntry, cwd: string): void {
  const top = findCheckout(cwd)?.path ?? cwd;
  withFolderLock(recordFile(root), () => {
    const agents = readRecord(root);
    const { files, checkouts, folders } = agents[agent] ?? NOWHERE;
    agents[agent] =
      scope === 'user'
        ? { files: including(files, file), checkouts, folders }
        : { files, checkouts: including(checkouts, top), folders: including(folders, relative(top, cwd)) };
    writeDurable(recordFile(root), `${JSON.stringify({ version: 1, agents }, undefined, 2)}\n`);
  });
}

function checkoutsOf(path: string): string[] {
  const project = findProject(path);
  return project.kind === 'repository' ? listCheckouts(project).map((checkout) => checkout.path) : [path];
}

/** Each recorded folder is looked for in every known checkout, since its own may have been moved or copied. */
export function wrappedPlaces(root: Root, agent: string, cwd: string): ServerPlaces {
  const { files, checkouts, folders } = readRecord(root)[agent] ?? NOWHERE;
  const home = formerHome(root);
  const present = (path: string): string =>
    home && contains(home.from, path) && !contains(home.to, path) ? repath(path, home.from, home.to) : path;
  const known =
    folders.length === 0
      ? []
      : [cwd, ...checkouts, ...readRegistry(root).projects.flatMap(({ path }) => path ?? [])];
  const tops = new Set(known.map(present).filter(isFolder).flatMap(checkoutsOf));
  return {
    files: files.map(present),
    folders: [cwd, ...[...tops].flatMap((top) => folders.map((folder) => join(top, folder)))].filter(
      isFolder,
    ),
  };
}
