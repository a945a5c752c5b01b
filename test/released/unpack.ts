import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { slugOf } from '../../lib/agents/claude/sessions/slug.ts';
import { createSandbox } from '../support/sandbox.ts';

export const SANDBOX_NAME_LENGTH = 64;

/** With paths of one length, the recorded path can be swapped byte for byte, in databases and journals too. */
export const sandboxOfFixedLength = (test?) =>
  createSandbox(test, 'rb-'.padEnd(SANDBOX_NAME_LENGTH - `${fs.realpathSync(tmpdir())}/XXXXXX`.length, 'x'));

/** Unpacks a recorded release as if it had been written where it now lies. */
export function unpack(test, archive: string) {
  const box = sandboxOfFixedLength(test);
  execFileSync('tar', ['--no-same-owner', '-xpzf', archive], { cwd: box.dir });
  const { dir, sessions } = JSON.parse(box.read('recorded.json'));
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
  return { box, ids: sessions as string[] };
}
