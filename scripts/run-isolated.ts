// Runs a script, such as the demo or the benchmarks, as the tests are run: away from the real home and network.
import { runIsolated } from './isolated.ts';

process.exitCode = runIsolated(process.argv.slice(2));
