// Before its first edit of a file, the client copies all of that file for `/rewind`.
import { basename, join, resolve } from 'node:path';
import { searchLines } from '../../../formats/json-lines-search.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import type { RewindCopy } from '../../contract/relocation.ts';
import type { Session } from '../../contract/sessions.ts';
import { pathField, recordField, textField } from '../../shared/transcripts/fields.ts';
import { listFolder } from '../../shared/transcripts/session-files.ts';
import { transcriptsUnder } from './scan.ts';

export const REWIND = 'rewind';

export const rewindFolder = (root: Root, id: string): string => join(claudeFolder(root), 'file-history', id);

export const sideFolder = (transcript: string): string => transcript.slice(0, -'.jsonl'.length);

const linesWith = (transcript: string, text: string, use: (line: Line) => void): void =>
  withOpenFile(transcript, (file) => {
    for (const { line } of searchLines(file, { pattern: [Buffer.from(text)] })) use(line);
  });

export function rewindCopies(root: Root, { id, transcript, cwd = '/' }: Session): RewindCopy[] {
  const copies = listFolder(rewindFolder(root, id), REWIND);
  if (copies.length === 0) return [];
  const originals = new Map<unknown, string>();
  linesWith(transcript, 'FileNam', ({ trackingPath, backup, snapshot }) => {
    const tracked =
      typeof trackingPath === 'string'
        ? { [trackingPath]: backup }
        : recordField(snapshot).trackedFileBackups;
    for (const [path, each] of Object.entries(recordField(tracked))) {
      const { backupFileName, realParentDir } = recordField(each);
      const folder = pathField(realParentDir);
      originals.set(backupFileName, folder ? join(folder, basename(path)) : resolve(cwd, path));
    }
  });
  return copies.map(({ name, path }) => ({ name, path, original: originals.get(basename(name)) }));
}

/** The file that an edit's or a read's result has all of. */
function shownWhole({ toolUseResult }: Line): string | undefined {
  const { filePath, originalFile, content, file } = recordField(toolUseResult);
  const read = recordField(file);
  if (textField(originalFile) ?? textField(content)) return textField(filePath);
  return read.numLines === read.totalLines ? textField(read.filePath) : undefined;
}

/** By name, since a result keeps the path that its file had then. */
export function filesShownWhole({ transcript }: Session, files: string[]): string[] {
  const names = new Set<string>();
  for (const each of [transcript, ...transcriptsUnder(sideFolder(transcript))])
    linesWith(each, 'UseResu', (line) => names.add(basename(shownWhole(line) ?? '')));
  return files.filter((file) => names.has(basename(file)));
}
