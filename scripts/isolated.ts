import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const LOOPBACK_UP = ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];

/** The command prefix that gives a loopback-only network and private mounts, as far as the system can. */
function namespacePrefix(): string[] {
  const flags = [
    ['--net', '--mount'],
    ['--net', '--mount', '--map-current-user', '--keep-caps'],
    ['--net'],
  ].find((candidate) => spawnSync('unshare', [...candidate, ...LOOPBACK_UP, 'true']).status === 0);
  return flags ? ['unshare', ...flags, ...LOOPBACK_UP] : [];
}

/** Runs Node with tsx, a scratch home, an environment built from nothing and, if possible, no network. */
export function runIsolated(nodeArguments: string[]): number {
  const home = mkdtempSync(join(tmpdir(), 'rootbound-home-'));
  const git = spawnSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).stdout.trim();
  const path = new Set([dirname(process.execPath), dirname(git), '/usr/bin', '/bin', '/usr/sbin', '/sbin']);
  const testSettings = Object.entries(process.env).filter(([name]) => name.startsWith('TEST_'));
  const prefix = namespacePrefix();
  const [program = '', ...args] = [...prefix, process.execPath, '--import', 'tsx', ...nodeArguments];
  try {
    const env = {
      ...Object.fromEntries(testSettings),
      PATH: [...path].join(':'),
      HOME: home,
      TEST_ISOLATED: prefix.includes('--mount') ? 'with-mounts' : 'yes',
    };
    return spawnSync(program, args, { stdio: 'inherit', env }).status ?? 1;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
