// A plain rename from `App` to `app`, on a volume that ignores case. The old path still leads to the folder, so
// its sessions do not look stranded, and yet they go by another path than the folder does.
import { selectAgents } from '../../agents/index.ts';
import type { Shift } from '../../paths/shift.ts';
import { ownersByTranscript } from '../../sessions/find.ts';
import { findOrigin } from '../../sessions/origin.ts';
import type { Registry } from '../../store/registry.ts';
import { suggest } from '../../store/suggest.ts';
import { ignoresCase, isRespelling } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { CarryRequest, TransferRequest } from '../step.ts';

/** The spellings of a folder that its sessions have. For a registered session, the registry knows better. */
export function formerSpellings({ root, agents }: CarryRequest, registry: Registry, to: string): Shift[] {
  if (!ignoresCase(to)) return [];
  const [ownerOf, depth] = [ownersByTranscript(registry), to.split('/').length];
  const paths = selectAgents(agents)
    .flatMap(({ sessions }) => (sessions.carry ? sessions.list(root, [to]) : []))
    .filter(({ auxiliary, unreadable, transcript }) => !auxiliary && !unreadable && !ownerOf(transcript))
    .flatMap(({ cwd }) => cwd?.split('/', depth).join('/') ?? []);
  return [...new Set(paths)]
    .filter((from) => from.normalize() !== to.normalize() && isRespelling(from, to))
    .map((from) => ({ from, to, mode: 'move', trusted: false }));
}

/** Moving or copying such a folder would leave its sessions behind. */
export function refuseUncarriedRespelling(
  request: TransferRequest,
  registry: Registry,
  folder: string,
): void {
  if (!ignoresCase(folder)) return;
  const shift = [...findOrigin(registry, folder).shifts, ...formerSpellings(request, registry, folder)].find(
    ({ from, to }) => isRespelling(from, to),
  );
  if (!shift) return;
  const { root, command, cwd } = request;
  const carry = suggest(root, 'carry', '--from', shift.from, '--apply', '-C', shift.to);
  throw new Refusal(
    `${shift.to} was spelled ${shift.from} before, and its sessions still go by that path. Carry them first.`,
    cwd === folder ? carry : `${carry} && ${suggest(root, ...command)}`,
  );
}
