// A project's memory, into a bundle and out of one.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { MemoryStore, PackedFile, PlaceOrder, UnpackedFile } from '../../agents/contract/relocation.ts';
import { addUnpacked, filesUnder, listFolder } from '../../agents/shared/transcripts/session-files.ts';
import type { Root } from '../../store/root.ts';
import { makePrivateFolder, writeDurable } from '../../system/durable.ts';
import { isFolder, namesIn } from '../../system/files.ts';
import { errorCode } from '../../system/refusal.ts';
import type { ExportScope } from '../bundle/scope.ts';
import { INDEX, linkIn, mentionsIn } from './authors.ts';
import { MemoryEdits, readMemory } from './edits.ts';
import { bringMemory, linesOf, mergeTexts } from './merge.ts';
import { readVersions, upTo, versionsFile, versionsText } from './versions.ts';

const [FOLDER, VERSIONS] = ['memory', 'memory-versions.json'];

const nameOf = ({ name }: { name: string }): string => name.slice(FOLDER.length + 1);

const portable = <File extends { name: string }>(store: MemoryStore, files: File[]): File[] =>
  files.filter((file) => store.isPortable?.(nameOf(file)) ?? true);

/** The files that the exported sessions have used and no neighbour has, and the index's lines that they wrote. */
function partOf(store: MemoryStore, folder: string, scope: ExportScope, others: ExportScope['sessions']) {
  const [own, other] = [mentionsIn(store, scope.sessions), mentionsIn(store, others)];
  const files = portable(store, listFolder(folder, FOLDER)).filter(
    (file) => nameOf(file) !== INDEX && own.used(nameOf(file)) && !other.used(nameOf(file)),
  );
  const names = files.map(nameOf);
  const index = linesOf(readMemory(join(folder, INDEX)) ?? '')
    .filter((line) => names.includes(linkIn(line) ?? '') || (line.trim() !== '' && own.wrote(line)))
    .join('');
  return [...files, ...(index === '' ? [] : [{ name: `${FOLDER}/${INDEX}`, content: Buffer.from(index) }])];
}

function recordVersions(file: string, text: string): void {
  try {
    makePrivateFolder(dirname(file));
    writeDurable(file, text);
  } catch (error) {
    // A root that cannot be written can still be exported.
    if (!['EROFS', 'EACCES', 'EPERM'].includes(errorCode(error) ?? '')) throw error;
  }
}

/** `files` records the versions that it gives out. */
export function packMemory(
  root: Root,
  store: MemoryStore,
  scope: ExportScope,
): { files: () => PackedFile[]; note?: string } {
  const listed = store.list(root, [scope.project]);
  const folder = listed.find((each) => each.path === scope.project && isFolder(each.folder))?.folder;
  if (folder === undefined) return { files: () => [] };
  const others = (store.sessionsBeside?.(root, folder) ?? []).filter(({ cwd }) => cwd && !scope.isOwn(cwd));
  const neighbour =
    others[0]?.cwd ?? listed.find((each) => each.folder === folder && !scope.isOwn(each.path))?.path;
  if (neighbour !== undefined || scope.isByName) {
    const cause = neighbour === undefined ? '' : `, since ${neighbour} uses that folder too`;
    return {
      files: () => partOf(store, folder, scope, others),
      note: `Left out: the memory in ${folder} that these sessions have not worked on${cause}.`,
    };
  }
  return {
    files() {
      const versions = readVersions(versionsFile(root, folder));
      const files = portable(store, listFolder(folder, FOLDER))
        .filter(({ path }) => statSync(path).mtimeMs >= scope.sinceMs)
        .map((file): PackedFile => {
          const text = readMemory(file.path);
          if (text === undefined) return { ...file, isLog: false };
          versions.set(nameOf(file), upTo(text, versions.get(nameOf(file))));
          return { name: file.name, content: Buffer.from(text) };
        });
      if (files.length === 0) return [];
      recordVersions(versionsFile(root, folder), versionsText(versions));
      const packed = new Set(files.map(nameOf));
      const sent = new Map([...versions].filter(([name]) => packed.has(name)));
      return [...files, { name: VERSIONS, content: Buffer.from(versionsText(sent)) }];
    },
  };
}

export function importMemory(
  order: PlaceOrder & { project: string },
  store: MemoryStore,
  files: UnpackedFile[],
): void {
  const { root, draft } = order;
  const arriving = portable(store, filesUnder(files, FOLDER, ''));
  if (arriving.length === 0) return;
  const [folder, edits] = [store.folderFor(order, order.project), new MemoryEdits(draft)];
  const versions = readVersions(versionsFile(root, folder));
  const sent = readVersions(files.find(({ name }) => name === VERSIONS)?.path);
  // A folder with nothing left in it is more likely lost than tidied.
  const isKept = namesIn(folder).length > 0;
  for (const file of arriving) {
    const [name, to] = [nameOf(file), join(folder, nameOf(file))];
    const [text, own] = [readMemory(file.path), edits.read(to)];
    const ours = own === undefined ? [] : upTo(own, versions.get(name));
    const theirs = text === undefined ? [] : upTo(text, sent.get(name));
    if (isKept && edits.isFree(to) && versions.get(name)?.includes(theirs.at(-1) ?? '')) {
      draft.note(`Left out: ${to}, which has been deleted here since it was as in the bundle.`);
      continue;
    }
    if (ours.includes(theirs.at(-1) ?? '')) {
      if (mergeTexts(own ?? '', text ?? '') !== own)
        draft.note(`Left as it is: ${to}, which has been changed here since it was as in the bundle.`);
      continue;
    }
    const sendTo = (path: string): void => addUnpacked(draft, [{ ...file, to: path }]);
    if (theirs.includes(ours.at(-1) ?? '')) edits.set(to, text);
    else bringMemory(edits, { text, file: { path: file.path, sendTo } }, to);
    const now = edits.read(to) ?? text;
    if (now !== undefined) versions.set(name, upTo(now, [...new Set([...ours, ...theirs])]));
  }
  edits.setRecord(versionsFile(root, folder), versionsText(versions));
  edits.finish();
}
