import { join } from 'node:path';
import { readJsonObject } from '../../formats/json.ts';
import { homeFolder, namedFolder, type Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { LIMITS } from '../../system/limits.ts';
import { Refusal } from '../../system/refusal.ts';

function servedRoot({ env }: Root): string {
  const file = join(homeFolder(env), '.local/state/agent-comms/active-route.json');
  const { root = '~/.agent-comms' } = readJsonObject(file, LIMITS.configFile) ?? {};
  if (typeof root === 'string' && /^[/~]/.test(root)) return namedFolder(root, env);
  throw new Refusal(
    `${file}: "root" must be an absolute path, so the root that agent-comms serves is unknown.`,
  );
}

/** The barrier does not keep agent-comms' writers out, so only the user can say that there are none. */
export function refuseServedRoot(root: Root, retired: boolean): void {
  if (retired || servedRoot(root) !== root.path) return;
  throw new Refusal(
    `${root.path} is the root that agent-comms serves. Try this on a snapshot, ` +
      'or stop agent-comms for good and add --retired.',
    suggest(root, 'snapshot', `${root.path}-rehearsal`),
  );
}
