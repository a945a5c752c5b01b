// `npm test` runs every test; `npm test -- test/carry` runs those whose path starts so.
import { availableParallelism } from 'node:os';
import { glob } from 'zx';
import { runIsolated } from './isolated.ts';

/** What `--quick` runs: tests that start no client, and few processes. */
const QUICK = [
  'admission/environment',
  'admission/other-clients',
  'admission/shell-guard',
  'admission/tool-effect',
  'agents/codex-',
  'agents/hook-settings',
  'architecture',
  'carry/windows',
  'checkout/',
  'cli/terminal',
  'code/search/definitions',
  'code/search/repeats',
  'code/search/trigrams',
  'commits/classify',
  'commits/content',
  'formats/',
  'install/runtime',
  'ledger/',
  'mcp/proxy/launch',
  'paths',
  'routing/',
  'sessions/',
  'shell/trace',
  'store/barrier',
  'store/config',
  'system',
  'writes',
].map((prefix) => `test/${prefix}`);

const words = process.argv.slice(2).flatMap((word) => (word === '--quick' ? QUICK : word));
const flags = words.filter((word) => word.startsWith('-'));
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
  ...files,
]);
