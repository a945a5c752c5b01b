// Preloaded with --require: counts the process's flushes, and can cut the power just before the Nth.
// Then the files under POWER_CUT.folders keep their names, and lose every byte that was not flushed.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { at, folders, log } = JSON.parse(process.env.POWER_CUT);
const durableSizes = new Map();
let flushes = 0;

const keyOf = ({ dev, ino, birthtimeMs }) => `${dev} ${ino} ${birthtimeMs}`;

/** SQLite flushes its own. */
function* filesUnder(path) {
  const stats = fs.lstatSync(path);
  if (stats.isFile() && !/\.(sqlite3?|db)(-\w+)?$/.test(path)) yield { path, stats };
  if (stats.isDirectory()) for (const name of fs.readdirSync(path)) yield* filesUnder(`${path}/${name}`);
}

const allFiles = () => folders.flatMap((folder) => [...filesUnder(folder)]);
const remember = (stats) => durableSizes.set(keyOf(stats), stats.size);

function beforeFlush() {
  if (++flushes !== at) return;
  for (const { path, stats } of allFiles()) {
    const size = durableSizes.get(keyOf(stats)) ?? 0;
    if (size < stats.size) fs.truncateSync(path, size);
  }
  process.kill(process.pid, 'SIGKILL');
}

const [{ fsyncSync }, { spawnSync }] = [fs, childProcess];
fs.fsyncSync = (descriptor) => {
  beforeFlush();
  remember(fs.fstatSync(descriptor));
  fsyncSync(descriptor);
};
childProcess.spawnSync = (program, args, ...rest) => {
  if (program === 'sync') {
    beforeFlush();
    const devices = new Set(args.slice(1).map((path) => fs.statSync(path).dev));
    for (const { stats } of allFiles()) if (devices.has(stats.dev)) remember(stats);
  }
  return spawnSync(program, args, ...rest);
};
syncBuiltinESMExports();

for (const { stats } of allFiles()) remember(stats);
if (log) process.on('exit', () => fs.writeFileSync(log, String(flushes)));
