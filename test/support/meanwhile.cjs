// Preloaded with --require: runs a shell command at a chosen step of the real code, as a user who goes on working.
// MEANWHILE is a JSON list of [pattern, command]. Each runs once, just before a rename `FROM -> TO` that matches.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { MEANWHILE, NODE_OPTIONS: _, ...env } = process.env;
let steps = JSON.parse(MEANWHILE);
const { renameSync } = fs;

fs.renameSync = (from, to) => {
  const due = steps.filter(([pattern]) => new RegExp(pattern).test([from, to].join(' -> ')));
  steps = steps.filter((step) => !due.includes(step));
  for (const [, command] of due) execSync(command, { env: { ...env, ROOTBOUND_PID: String(process.pid) } });
  return renameSync(from, to);
};
syncBuiltinESMExports();
