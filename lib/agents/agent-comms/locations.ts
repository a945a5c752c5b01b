// Turns the absolute strings in an agent-comms root into locations.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { contains, repath } from '../../paths/containment.ts';
import { bindLocation, locate, type Location, resolveLocation } from '../../paths/location.ts';
import { rootStanding } from '../../store/root-mark.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { exists, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { LocationsPlan } from '../contract/foreign-root.ts';
import { type Edit, JsonDocument, type Keys } from './document.ts';
import { editAgentCommsFile } from './edit-write.ts';
import { checkGuard, guardFile, registryFile } from './guard.ts';
import { sessionFileOf } from './threads.ts';

const CATALOGUE = 'history_sources.json';

interface Conversion {
  location: Location;
  edit: Edit;
}

function convertThreads(document: JsonDocument, threads: Keys, writer: string): Conversion[] {
  return document.children(threads, 'object').flatMap((thread) => {
    const stored = sessionFileOf(document, thread, writer);
    if (stored.form !== 'uncarried') return [];
    const location = locate(stored.path, writer);
    const after = `{"path": ${JSON.stringify(location.path)}}`;
    return [{ location, edit: document.edit([...thread, 'session_file'], after) }];
  });
}

const countOf = (conversions: Conversion[], kind: Location['kind']): number =>
  conversions.filter(({ location }) => location.kind === kind).length;

function writerOf(root: Root): string {
  const standing = rootStanding(root);
  return standing.kind === 'unmarked' ? root.path : standing.mark.path;
}

/** In a copy that has no mark every path would turn external, and stay tied to the original. */
function refuseUnnamedOriginal(root: Root, conversions: Conversion[]): void {
  if (countOf(conversions, 'rooted') > 0) return;
  for (const { path } of conversions.map(({ location }) => location)) {
    const segments = path.split('/');
    const cut = segments.findIndex(
      (_, index) => index > 1 && exists(join(root.path, ...segments.slice(index))),
    );
    if (cut === -1) continue;
    const likely = segments.slice(0, cut).join('/');
    throw new Refusal(
      `No transcript of ${registryFile(root.path)} lies in this root, which looks like a copy of ${likely}. ` +
        'Name the root that wrote it with --from, even if that is this one.',
      suggest(root, 'carry', 'session-locations', '--from', likely),
    );
  }
}

/** The edits that point a source at its snapshot folder in this root, and seal it there. */
function reseal(catalogue: JsonDocument, source: Keys, from: string, root: string): Edit[] {
  const written = realPath(catalogue.absolutePath([...source, 'root']));
  const isHere = contains(root, written) && (contains(from, root) || !contains(from, written));
  const folder = isHere ? written : repath(written, from, root);
  if (!contains(root, folder)) return [];
  const stats = statSync(registryFile(folder), { bigint: true, throwIfNoEntry: false });
  if (!stats)
    throw new Refusal(`${registryFile(folder)} is missing, so ${catalogue.file} cannot be resealed.`);
  const record: [Keys, bigint][] = [
    [['identity', 'device'], stats.dev],
    [['identity', 'inode'], stats.ino],
    [['size'], stats.size],
    [['mtime_ns'], stats.mtimeNs],
    [['ctime_ns'], stats.ctimeNs],
  ];
  const edits = record.map(([field, value]) => {
    const keys = [...source, 'snapshot_registry_revision', ...field];
    catalogue.expect(keys, 'number');
    return catalogue.edit(keys, String(value));
  });
  if (folder !== written) edits.push(catalogue.edit([...source, 'root'], JSON.stringify(folder)));
  return edits.filter(({ before, after }) => before !== after);
}

function planCatalogue(catalogue: JsonDocument, from: string, root: string) {
  const sources = catalogue.children([], 'array');
  const conversions = sources.flatMap((source) =>
    convertThreads(
      catalogue,
      [...source, 'provenance', 'threads'],
      catalogue.absolutePath([...source, 'original_root']),
    ),
  );
  const seals = sources
    .map((source) => reseal(catalogue, source, from, root))
    .filter((edits) => edits.length > 0);
  return {
    edits: [...conversions.map(({ edit }) => edit), ...seals.flat()],
    changed: conversions.length + seals.length,
    counts: {
      historyRooted: countOf(conversions, 'rooted'),
      historyExternal: countOf(conversions, 'external'),
      resealed: seals.length,
    },
    notes: seals
      .flat()
      .filter(({ keys }) => keys.at(-1) === 'size')
      .map(
        ({ keys }) =>
          `The registry of source ${keys[0]} in ${catalogue.file} has changed in size since it was sealed.`,
      ),
  };
}

export function planLocations(root: Root, typed: string | undefined): LocationsPlan {
  // A link could lead a copy's writes into its original.
  for (const file of [registryFile(''), guardFile(''), CATALOGUE])
    resolveLocation(bindLocation({ path: file }, root.path));
  const registry = JsonDocument.read(registryFile(root.path));
  const catalogue = JsonDocument.read(join(root.path, CATALOGUE));
  if (!registry && !catalogue) {
    throw new Refusal(`${registryFile(root.path)} does not exist. Name an agent-comms root with --root.`);
  }
  checkGuard(root.path, registry?.text);
  const from = realPath(typed ?? writerOf(root));
  const conversions = registry ? convertThreads(registry, ['threads'], from) : [];
  if (typed === undefined) refuseUnnamedOriginal(root, conversions);
  const history = catalogue && planCatalogue(catalogue, from, root.path);
  const files = [
    { file: registryFile(root.path), guarded: true, edits: conversions.map(({ edit }) => edit) },
    { file: join(root.path, CATALOGUE), guarded: false, edits: history?.edits ?? [] },
  ];
  return {
    title: `Carry the session locations of ${root.path}${from === root.path ? '' : `, as written by ${from}`}`,
    writes: files.filter(({ edits }) => edits.length > 0).map((data) => editAgentCommsFile(data)),
    changed: conversions.length + (history?.changed ?? 0),
    counts: {
      rooted: countOf(conversions, 'rooted'),
      external: countOf(conversions, 'external'),
      ...history?.counts,
    },
    notes: history?.notes ?? [],
  };
}
