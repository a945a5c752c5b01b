// `npm test` runs every test; `npm test -- test/carry` runs those whose path starts so.
import { availableParallelism } from 'node:os';
import { glob } from 'zx';
import { runIsolated } from './isolated.ts';
import { quickTests } from './quick-tests.ts';

const RECORD_TIMES = [
  '--test-reporter=./scripts/record-times.mjs',
  ...['stdout', 'stdout'].map((stream) => `--test-reporter-destination=${stream}`),
];

const words = process.argv.slice(2);
const flags = words
  .filter((word) => word.startsWith('-') && word !== '--quick')
  .flatMap((flag) => (flag === '--record-times' ? RECORD_TIMES : flag));
const prefixes = words.filter((word) => !word.startsWith('-'));
const files = (await glob('test/**/*.test.ts', { ignore: ['test/tools/**'] }))
  .filter((file) => prefixes.length === 0 || prefixes.some((prefix) => file.startsWith(prefix)))
  .sort();
if (files.length === 0) throw new Error(`No test file starts with ${prefixes.join(' or ')}.`);

process.exitCode = runIsolated([
  '--test',
  '--test-reporter=spec',
  `--test-concurrency=${availableParallelism()}`,
  ...flags,
  ...(words.includes('--quick') ? quickTests(files) : files),
]);
