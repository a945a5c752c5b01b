// A login by API key is kept in `.claude.json`, and so in the client's backups of that file too.
import { lstatSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { removeJson } from '../../formats/json-edit.ts';
import { writeDurable } from '../../system/durable.ts';
import { namesIn, realPath } from '../../system/files.ts';

export function removeApiKeys(snapshot: string): string[] {
  const copies = [snapshot, join(snapshot, 'backups')]
    .flatMap((folder) =>
      namesIn(folder).flatMap((name) => (name.startsWith('.claude.json') ? join(folder, name) : [])),
    )
    // A link may lead to the user's own file.
    .filter((file) => realPath(file) === file && lstatSync(file).isFile());
  return copies.flatMap((file) => {
    const before = readFileSync(file, 'utf8');
    const after = removeJson(before, ['primaryApiKey']);
    if (after === before) return [];
    writeDurable(file, after, { keepTime: true });
    return relative(snapshot, file);
  });
}
