// Also installs what the tests drive. It has manifests of its own, so that an install from a git URL skips it.
import './set-up.mjs';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isOutdated, NPM_CI, repository, run } from './install.mjs';

const tools = join(repository, 'test/tools');

/** Only two install scripts are needed, and one starts its client. lefthook's would put hooks in this repository. */
function installPackages() {
  run('npm', [...NPM_CI, '--ignore-scripts'], { cwd: tools });
  const HOME = mkdtempSync(join(tmpdir(), 'rootbound-home-'));
  for (const script of ['@anthropic-ai/claude-code/install.cjs', 'opencode-ai/postinstall.mjs'])
    run(process.execPath, [join(tools, 'node_modules', script)], { env: { HOME, PATH: process.env.PATH } });
  rmSync(HOME, { recursive: true });
}

const lists = [
  'test/tools/programs.txt',
  ...(process.platform === 'linux' ? ['test/tools/programs-linux.txt'] : []),
];

function installPrograms() {
  const from = ['--channel', 'conda-forge', ...lists.flatMap((list) => ['--file', list])];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', join(tools, 'programs'), ...from]);
  unpackBusybox();
}

/** conda-forge has none. Debian's package is unpacked beside the other programs, which needs no root. */
function unpackBusybox() {
  const cwd = mkdtempSync(join(tmpdir(), 'rootbound-busybox-'));
  if (spawnSync('apt-get', ['download', 'busybox'], { cwd }).status === 0)
    run('dpkg-deb', ['--extract', ...readdirSync(cwd), join(tools, 'programs')], { cwd });
  else console.error('apt-get could not fetch busybox, so the tests that need it will skip.');
  rmSync(cwd, { recursive: true });
}

/** @param {string} folder @param {string[]} manifests @param {() => void} install */
function keepCurrent(folder, manifests, install) {
  const stamp = join('test/tools', folder, '.installed');
  if (!isOutdated(stamp, manifests)) return;
  install();
  writeFileSync(join(repository, stamp), '');
}

keepCurrent('node_modules', ['test/tools/package-lock.json'], installPackages);
keepCurrent('programs', lists, installPrograms);
