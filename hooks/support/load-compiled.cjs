// Stands in for a bundle that many calls load, and runs it with the code that `init` had V8 compile.
// Node has no cache of its own before version 22. V8 sets aside a cache that is another version's.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const name = __filename.slice(__dirname.length + 1, -'.cjs'.length);
const [filename, cacheFile] = [`${__dirname}/${name}.js`, `${__dirname}/../../${name}.cache`];
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
script.runInThisContext()(module, require, __filename, __dirname);
module.exports.isCompiled = script.cachedDataRejected === false;
