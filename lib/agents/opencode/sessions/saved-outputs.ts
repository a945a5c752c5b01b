// The model is sent to a file for the rest of a long output. All projects keep these files in one folder.
import { basename, join } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import { addUnpacked, filesUnder, listFolder } from '../../shared/transcripts/session-files.ts';
import type { PackedFile, PlaceOrder, UnpackedFile } from '../../contract/relocation.ts';
import { dataFolder } from './database.ts';
import type { Row } from './rows.ts';

const OUTPUTS = 'outputs';

const outputsFolder = (root: Root): string => join(dataFolder(root), 'tool-output');

function outputOf({ values: { data } }: Row): string | undefined {
  if (typeof data !== 'string' || !data.includes('"outputPath"')) return undefined;
  const path = textField(recordField(recordField(parseLine(data)?.state).metadata).outputPath);
  return /\/tool_\w+$/.test(path ?? '') ? path : undefined;
}

const namesIn = (rows: Row[]): Set<string> =>
  new Set(rows.flatMap((row) => outputOf(row) ?? []).map((path) => `${OUTPUTS}/${basename(path)}`));

export function packOutputs(root: Root, rows: Row[]): PackedFile[] {
  const names = namesIn(rows);
  return names.size > 0 ? listFolder(outputsFolder(root), OUTPUTS).filter(({ name }) => names.has(name)) : [];
}

/** Plans to add the files that these rows name, and gives the rows with the paths of this machine. */
export function addOutputs(order: PlaceOrder, files: UnpackedFile[], rows: Row[]): Row[] {
  const [folder, names] = [outputsFolder(order.root), namesIn(rows)];
  const named = files.filter(({ name }) => names.has(name));
  addUnpacked(order.draft, filesUnder(named, OUTPUTS, folder));
  const inJson = (path: string): string => JSON.stringify(path).slice(1, -1);
  return rows.map((row) => {
    const path = outputOf(row);
    if (path === undefined) return row;
    const data = String(row.values.data).replaceAll(inJson(path), () => inJson(join(folder, basename(path))));
    return { ...row, values: { ...row.values, data } };
  });
}
