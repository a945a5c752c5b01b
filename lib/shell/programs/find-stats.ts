// The tests of `find` that go by a file's age or size.
import type { Stats } from 'node:fs';
import { type Invocation, namesIn } from '../invocation.ts';
import { entryOf } from '../text.ts';

const BYTES: Record<string, number> = { '': 512, b: 512, c: 1, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** Each gives the number that is compared, rounded as `find` does it. */
const MEASURES: Record<string, (stats: Stats, unit: string) => number> = {
  '-mtime': ({ mtimeMs }, unit) => (unit ? NaN : Math.floor(Math.max(Date.now() - mtimeMs, 0) / 86_400_000)),
  '-mmin': ({ mtimeMs }, unit) => (unit ? NaN : Math.ceil((Date.now() - mtimeMs) / 60_000)),
  '-size': ({ size }, unit) => Math.ceil(size / (entryOf(BYTES, unit) ?? NaN)),
};

/** Undefined for a test that is not worked out. */
export function testStats(call: Invocation, path: string, test: string, value = ''): boolean | undefined {
  const statsOf = (typed: string): Stats | undefined =>
    call.scope.tracer.disk?.statsOf(call.state.cwd, typed);
  const stats = statsOf(path);
  if (!stats) return undefined;
  if (test === '-empty') return stats.isDirectory() ? namesIn(call, path).length === 0 : stats.size === 0;
  if (test === '-newer') {
    const other = statsOf(value);
    return other && stats.mtimeMs > other.mtimeMs;
  }
  const [, sign, digits, unit = ''] = /^([-+]?)(\d+)(\w?)$/.exec(value) ?? [];
  const difference = (entryOf(MEASURES, test)?.(stats, unit) ?? NaN) - Number(digits);
  return Number.isNaN(difference) ? undefined : Math.sign(difference) === (sign ? Number(`${sign}1`) : 0);
}
