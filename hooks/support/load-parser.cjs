// Stands in for the bundle of the shell parser, and loads it with the code that `init` had V8 compile.
// Node has no cache of its own before version 22. V8 sets aside a cache that is another version's.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const [filename, cacheFile] = [`${__dirname}/parser.js`, `${__dirname}/../../parser.cache`];
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
script.runInThisContext()(module, require);
module.exports.compiled = { script, cacheFile };
