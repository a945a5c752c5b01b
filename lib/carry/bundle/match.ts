// Decides what becomes of an arriving session, by comparing its turns with those of its relatives here.
import type { ArrivingSession, Relocation } from '../../agents/contract/relocation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { familyOf } from '../../agents/shared/transcripts/derived-id.ts';
import type { Root } from '../../store/root.ts';
import { startsWithFile } from '../../system/tree.ts';
import { forkIdOf } from '../place.ts';

type Match =
  | { kind: 'absent'; id: string }
  /** `local` has all its turns. */
  | { kind: 'known'; id: string; local: Session }
  /** `local` is an earlier state of it. */
  | { kind: 'ahead'; id: string; local: Session }
  /** It was continued on both machines, and `id` is new. */
  | { kind: 'forked'; id: string };

/**
 * A fork keeps the end of its id. So when one machine's fork comes back, it is found to be the other's original,
 * and a session that goes there and back never multiplies.
 */
export function matchSessions(
  root: Root,
  relocation: Relocation,
  arriving: ArrivingSession[],
  here: Session[],
): Map<ArrivingSession, Match> {
  const families = new Map<string, Session[]>();
  // A session can have several files, of which one is listed.
  const listed = new Set(here.flatMap(({ id, auxiliary }) => (auxiliary ? [] : id)));
  for (const local of here.filter(({ id, auxiliary }) => !auxiliary || !listed.has(id)))
    families.set(familyOf(local.id), [...(families.get(familyOf(local.id)) ?? []), local]);
  const extended = new Set<Session>();
  const taken = new Set(here.map(({ id }) => id));

  function match(session: ArrivingSession): Match {
    const { id } = session;
    const relatives = families.get(familyOf(id)) ?? [];
    const namesake = relatives.find((local) => local.id === id);
    if (relatives.length === 0) return { kind: 'absent', id };
    if (namesake && startsWithFile(namesake.transcript, session.transcript))
      return { kind: 'known', id, local: namesake };

    const turns = relocation.turns(root, session);
    const theirs = new Set(turns);
    const candidates = relatives
      .map((local) => ({ local, own: new Set(relocation.turns(root, local)) }))
      .filter(({ local, own }) => local === namesake || turns.slice(0, 1).every((first) => own.has(first)))
      .sort((a, b) => Number(b.local === namesake) - Number(a.local === namesake) || b.own.size - a.own.size);
    const whole = candidates.find(({ own }) => turns.every((key) => own.has(key)));
    if (whole) return { kind: 'known', id: whole.local.id, local: whole.local };
    const earlier = candidates.find(
      ({ local, own }) => !extended.has(local) && [...own].every((key) => theirs.has(key)),
    );
    if (earlier) return { kind: 'ahead', id: earlier.local.id, local: earlier.local };
    if (!namesake) return { kind: 'absent', id };
    let fork = forkIdOf(
      relocation,
      id,
      turns.find((key) => !candidates.some(({ own }) => own.has(key))) ?? '',
    );
    while (taken.has(fork)) fork = forkIdOf(relocation, fork, '');
    return { kind: 'forked', id: fork };
  }

  const matches = new Map<ArrivingSession, Match>();
  // A session has the first claim to its namesake.
  for (const session of arriving.toSorted((a, b) => Number(taken.has(b.id)) - Number(taken.has(a.id)))) {
    const found = match(session);
    if (found.kind === 'ahead') extended.add(found.local);
    taken.add(found.id);
    matches.set(session, found);
  }
  return matches;
}
