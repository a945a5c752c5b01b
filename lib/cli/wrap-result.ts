import type { WrapResult } from '../install/wrap.ts';

/** The JSON for one name, which may stand for a server in each of several clients. */
export function oneNameJson(results: WrapResult[]): Partial<WrapResult> {
  const [first] = [...results.filter(({ changed }) => changed), ...results];
  return first
    ? { name: first.name, scope: first.scope, command: first.command, changed: first.changed }
    : {};
}
