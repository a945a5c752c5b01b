import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { slugOf } from '../../lib/agents/claude/sessions/slug.ts';
import { namesIn } from '../../lib/system/files.ts';
import { folderIdentity } from '../../lib/system/folder-identity.ts';
import { createSandbox, repository } from '../support/sandbox.ts';

export const SANDBOX_NAME_LENGTH = 64;

/** With paths of one length, the recorded path can be swapped byte for byte, in databases and journals too. */
export const sandboxOfFixedLength = (test?) =>
  createSandbox(test, 'rb-'.padEnd(SANDBOX_NAME_LENGTH - `${fs.realpathSync(tmpdir())}/XXXXXX`.length, 'x'));

/** A file's identity as a journal spells it. */
export const identityText = (path: string) => JSON.stringify(folderIdentity(path));

/** Unpacks a recorded release as if it had been written where it now lies. */
export function unpack(test, fixture: string) {
  const box = sandboxOfFixedLength(test);
  execFileSync('tar', ['--no-same-owner', '-xpzf', join(repository, 'test/fixtures', fixture)], {
    cwd: box.dir,
  });
  const { dir, sessions, identities = {} } = JSON.parse(box.read('recorded.json'));
  const swap = (text: string) =>
    text
      .replaceAll(dir, box.dir)
      .replaceAll(slugOf(dir), slugOf(box.dir))
      .replaceAll(dir.replaceAll('/', '-'), box.dir.replaceAll('/', '-'));
  const visit = (folder: string) => {
    for (const name of fs.readdirSync(folder)) {
      const path = join(folder, swap(name));
      fs.renameSync(join(folder, name), path);
      const stats = fs.lstatSync(path);
      if (stats.isDirectory()) visit(path);
      const text = stats.isFile() ? fs.readFileSync(path, 'latin1') : '';
      if (swap(text) === text) continue;
      fs.writeFileSync(path, swap(text), 'latin1');
      fs.utimesSync(path, stats.atime, stats.mtime);
    }
  };
  visit(box.dir);
  // Unpacking gave every file another inode.
  const journals = box.path('home/.claude/rootbound/carries');
  for (const name of namesIn(journals)) {
    let text = fs.readFileSync(join(journals, name), 'utf8');
    for (const [path, identity] of Object.entries<string>(identities)) {
      if (text.includes(identity)) text = text.replaceAll(identity, identityText(box.path(swap(path))));
    }
    fs.writeFileSync(join(journals, name), text);
  }
  return { box, ids: sessions as string[] };
}
