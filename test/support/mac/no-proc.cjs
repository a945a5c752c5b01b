// Preloaded with --require: the process takes itself for one on macOS, and finds no /proc.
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
syncBuiltinESMExports();
