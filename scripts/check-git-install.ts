// Installs the committed tree from a git URL, with npm and with npx, and runs init, the proxy and a carry.
// npm builds such a package, so this needs the registry, and is not part of `npm test`.
import { tmpdir } from 'node:os';
import { pathToFileURL } from 'node:url';
import { $, fs, path } from 'zx';
import { runIsolated } from './isolated.ts';

process.chdir(path.join(import.meta.dirname, '..'));
const npmSetting = async (name: string): Promise<string> => (await $`npm config get ${name}`).stdout.trim();

const scratch = fs.mkdtempSync(path.join(tmpdir(), 'rootbound-git-'));
const cache = path.join(scratch, 'cache');
const url = `git+${pathToFileURL(process.cwd()).href}`;

function check(how: string, words: string[]): void {
  if (runIsolated(['test/shipping/installed.ts', cache, ...words]) !== 0) throw new Error(`${how} failed.`);
  console.log(`ok: ${how}`);
}

try {
  // Only the downloads are shared with the user's cache, so what npx installs goes with the scratch folder.
  await fs.ensureSymlink(path.join(await npmSetting('cache'), '_cacache'), path.join(cache, '_cacache'));
  await fs.outputJson(path.join(scratch, 'tools', 'package.json'), {});
  const env = {
    PATH: (process.env.PATH ?? '')
      .split(path.delimiter)
      .filter((folder) => !folder.includes('node_modules/.bin'))
      .join(path.delimiter),
    HOME: scratch,
    npm_config_cache: cache,
    npm_config_registry: await npmSetting('registry'),
  };
  await $({ cwd: path.join(scratch, 'tools'), env })`npm install --no-audit ${url}`;
  check('npm install GIT_URL', [path.join(scratch, 'tools', 'node_modules', '.bin', 'rootbound')]);
  await $({ cwd: scratch, env })`npx --yes ${url} init --help`;
  check('npx GIT_URL', ['npx', '--offline', '--yes', url]);
} finally {
  await fs.remove(scratch);
}
