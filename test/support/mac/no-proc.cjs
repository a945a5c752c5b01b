// Preloaded with --require: the process takes itself for one on macOS, and finds no /proc.
// The programs in the folder MAC_PROGRAMS, if that is set, come before the system's.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

// Its binary is chosen by platform.
require('../../../dist/sqlite/lib/index.cjs');
Object.defineProperty(process, 'platform', { value: 'darwin' });

const hidden = (path) => (typeof path === 'string' ? path.replace(/^\/proc\b/, '/no-proc') : path);
for (const name of ['existsSync', 'lstatSync', 'readdirSync', 'readFileSync', 'readlinkSync', 'statSync']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => original(hidden(path), ...rest);
}

const [{ spawnSync }, { MAC_PROGRAMS }] = [childProcess, process.env];
if (MAC_PROGRAMS) {
  childProcess.spawnSync = (program, args, { env = process.env, ...options } = {}) =>
    spawnSync(program, args, { ...options, env: { ...env, PATH: `${MAC_PROGRAMS}:${env.PATH}` } });
}
syncBuiltinESMExports();
