// Before its first edit of a file, the client copies all of that file for `/rewind`.
import { readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { searchLines } from '../../../formats/json-lines-search.ts';
import { type Line, withOpenFile } from '../../../formats/json-lines.ts';
import { stringsIn } from '../../../formats/json-strings.ts';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { LIMITS } from '../../../system/limits.ts';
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
function wholeFileIn({ toolUseResult }: Line): string | undefined {
  const { filePath, originalFile, content, file } = recordField(toolUseResult);
  const read = recordField(file);
  if (textField(originalFile) ?? textField(content)) return textField(filePath);
  return read.numLines === read.totalLines ? textField(read.filePath) : undefined;
}

/** By name, since a result keeps the path that its file had then. Or by content, which a command may have printed. */
export function shownWhole({ transcript }: Session, copies: RewindCopy[]): RewindCopy[] {
  const contentOf = ({ path }: RewindCopy): string =>
    statSync(path).size <= LIMITS.configFile ? readFileSync(path, 'utf8').trim() : '';
  const unseen = new Map(copies.map((copy) => [copy, contentOf(copy)]));
  for (const each of [transcript, ...transcriptsUnder(sideFolder(transcript))])
    linesWith(each, '"user"', (line) => {
      const [name, texts] = [basename(wholeFileIn(line) ?? ''), stringsIn(line)];
      for (const [copy, content] of unseen) {
        const isPrinted = content !== '' && texts.some(({ text }) => text.includes(content));
        if (isPrinted || name === basename(copy.original ?? copy.name)) unseen.delete(copy);
      }
    });
  return copies.filter((copy) => !unseen.has(copy));
}
