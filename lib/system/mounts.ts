import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { unlessMissing } from './refusal.ts';

/** Linux alone lists them. It has bind mounts too, which no device number shows. */
export const mountPoints = (): Set<string> =>
  new Set(
    (unlessMissing(() => readFileSync('/proc/self/mountinfo', 'utf8')) ?? '')
      .split('\n')
      .flatMap((line) => line.split(' ')[4] ?? [])
      .map((path) =>
        path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
      ),
  );

export const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));

/** Whether a rename between two real paths, which need not exist, would have to copy. */
export function crossesFileSystems(from: string, to: string, mounts = mountPoints()): boolean {
  const mountOf = (path: string): string =>
    mounts.has(path) || path === '/' ? path : mountOf(dirname(path));
  const [source, target] = [nearestExisting(dirname(from)), nearestExisting(dirname(to))];
  return mountOf(source) !== mountOf(target) || statSync(source).dev !== statSync(target).dev;
}
