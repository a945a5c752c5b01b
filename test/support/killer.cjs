// Preloaded into a process under test. It sends itself a real SIGKILL at the Nth call that changes the disk,
// or, with KILL_ON=progress, just before the Nth record of a carry's progress.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const CHANGES = ['renameSync', 'fsyncSync', 'linkSync', 'rmSync', 'rmdirSync', 'futimesSync', 'writeSync'];
let left = Number(process.env.KILL_AT);

for (const name of CHANGES) {
  const original = fs[name];
  fs[name] = (...args) => {
    const counts =
      process.env.KILL_ON !== 'progress' || (name === 'writeSync' && String(args[1]).includes('"state"'));
    if (counts && --left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
syncBuiltinESMExports();
