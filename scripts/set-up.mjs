// Brings a clone up to date: `npm ci`, then the build.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isOutdated, NPM_CI, repository, run } from './install.mjs';

/** @param {string} folder */
const everythingIn = (folder) => [
  folder,
  ...readdirSync(join(repository, folder), { recursive: true, encoding: 'utf8' }).map((name) =>
    join(folder, name),
  ),
];

if (isOutdated('node_modules/.package-lock.json', ['package-lock.json'])) run('npm', NPM_CI);
const sources = ['package.json', 'package-lock.json', ...['lib', 'hooks', 'scripts'].flatMap(everythingIn)];
if (isOutdated('dist/build.json', sources)) run('npm', ['run', '--silent', 'build']);
