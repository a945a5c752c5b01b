// Brings a clone up to date: `npm ci`, then the build. Plain JavaScript, since nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const repository = join(import.meta.dirname, '..');

/** @param {string} path */
const modifiedAt = (path) => statSync(join(repository, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} folder */
const everythingIn = (folder) => [
  folder,
  ...readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' }).map((name) =>
    join(folder, name),
  ),
];

/** @param {string[]} args */
function npm(args) {
  // Our stdout belongs to the command that runs next.
  const { status } = spawnSync('npm', args, { cwd: repository, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json')) {
  npm(['ci', '--include=dev', '--no-audit', '--no-fund']);
}
const sources = ['package.json', 'package-lock.json', ...['lib', 'hooks', 'scripts'].flatMap(everythingIn)];
if (sources.some((source) => modifiedAt(source) > modifiedAt('dist/build.json'))) {
  npm(['run', '--silent', 'build']);
}
