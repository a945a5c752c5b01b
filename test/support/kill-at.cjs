// Preloaded with --require: the process kills itself at a chosen step of the real code.
// KILL_AT is `before|after N PATTERN`, matched against SQL statements and `<fs function> <last path>`.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const [, when, nth, pattern] = /^(before|after) (\d+) (.*)$/.exec(process.env.KILL_AT);
let seen = 0;

function step(text, work) {
  const due = new RegExp(pattern).test(text) && ++seen === Number(nth);
  if (due && when === 'before') process.kill(process.pid, 'SIGKILL');
  const result = work();
  if (due) process.kill(process.pid, 'SIGKILL');
  return result;
}

for (const name of ['unlinkSync', 'renameSync']) {
  const real = fs[name];
  fs[name] = (...paths) => step(`${name} ${paths.at(-1)}`, () => real(...paths));
}
syncBuiltinESMExports();

const file = require.resolve('../../dist/sqlite/lib/index.cjs');
const binding = require(file);

function DatabaseSync(...args) {
  const database = new binding.DatabaseSync(...args);
  const [exec, prepare] = [database.exec.bind(database), database.prepare.bind(database)];
  const wrap = (sql) => {
    const statement = prepare(sql);
    const run = statement.run.bind(statement);
    return Object.defineProperty(statement, 'run', { value: (...values) => step(sql, () => run(...values)) });
  };
  return Object.defineProperties(database, {
    exec: { value: (sql) => step(sql, () => exec(sql)) },
    prepare: { value: wrap },
  });
}
require.cache[file].exports = { ...binding, DatabaseSync };
