// Decides the id and the transcript of each session that a move, a copy, a resume or an import takes, and what
// becomes of one whose place is taken. Its adapter then relocates it.
import { dirname } from 'node:path';
import type {
  FromBundle,
  FromStore,
  Placed,
  Placement,
  PlaceOrder,
  Relocation,
} from '../agents/contract/relocation.ts';
import type { Session } from '../agents/contract/sessions.ts';
import { forkUuid } from '../agents/shared/transcripts/derived-id.ts';
import { isSameEntry } from '../system/files.ts';
import type { Draft } from '../writes/draft.ts';

/** The sessions of one agent. */
interface Placing extends PlaceOrder {
  relocation: Relocation;
  /** Those that are in the store, around the destinations. */
  present: Session[];
  /** The id that each has at its destination, by its old one. Placing adds to it. */
  ids: Map<string, string>;
}

interface Claims {
  isCopied(placement: Placement): boolean;
  isTaken(placement: Placement): boolean;
  /** Whether an earlier session of this plan is going there. */
  isClaimed(placement: Placement, transcript: string): boolean;
  claim(placed: Placed): void;
}

export const forkIdOf = (relocation: Relocation, id: string, seed: string): string =>
  (relocation.forkId ?? forkUuid)(id, seed);

function claimsOf(work: Placing): Claims {
  const { relocation, draft } = work;
  const present = new Set(work.present.map(({ id, cwd }) => `${id} ${cwd}`));
  const claimed = new Set<string>();
  // A store that knows its ids may keep many sessions in one file.
  const keyOf = ({ id }: Placement, transcript: string): string =>
    relocation.isIdTaken ? `${id} ${transcript}` : transcript;
  const isClaimed = (placement: Placement, transcript: string): boolean =>
    claimed.has(keyOf(placement, transcript));
  return {
    isCopied: ({ id, cwd }) => present.has(`${id} ${cwd}`),
    isTaken(placement) {
      const transcript = relocation.transcriptFor(work, placement);
      return (
        isClaimed(placement, transcript) ||
        (relocation.isIdTaken?.(work, placement) ?? draft.isTaken(transcript))
      );
    },
    isClaimed,
    claim: (placed) => void claimed.add(keyOf(placed, placed.transcript)),
  };
}

export function noteLeftInPlace(draft: Draft, { agent, id, transcript }: Session, reason: string): void {
  draft.note(`Left in place: the ${agent} session ${id} in ${transcript}, because ${reason}.`);
}

/** A session that moves keeps its id, and stays if another has its place. */
function placeMove(work: Placing, claims: Claims, placement: FromStore): Placement | undefined {
  const { relocation, draft } = work;
  const { session } = placement;
  const to = relocation.transcriptFor(work, placement);
  // Where case is ignored, two spellings of a path are one transcript.
  const isOwn = to === session.transcript || isSameEntry(session.transcript, to);
  const isTaken = !isOwn && (claims.isClaimed(placement, to) || draft.isTaken(to));
  const reason = isTaken ? `${to} has the same id` : relocation.reasonToStay?.(work, placement);
  if (reason === undefined) return placement;
  noteLeftInPlace(draft, session, reason);
  return undefined;
}

/** A copy keeps its id if it can. Its new one is the same on every run, so that a second carry finds the copy. */
function placeCopy(work: Placing, claims: Claims, placement: FromStore): Placement | undefined {
  const { relocation, draft } = work;
  const { session, cwd } = placement;
  let copy = placement;
  while (!claims.isCopied(copy)) {
    if (!claims.isTaken(copy)) return copy;
    const id = relocation.copyId?.(copy.id, cwd);
    if (id === undefined) {
      const folder = dirname(relocation.transcriptFor(work, copy));
      if (folder === dirname(session.transcript))
        draft.note(`Not copied: ${session.transcript}. Both projects use that one folder, so they share it.`);
      return undefined;
    }
    copy = { ...copy, id };
  }
  work.ids.set(session.id, copy.id);
  return undefined;
}

/** Another clone on this machine may have the session, in a store that has each id only once. */
function placeArrival(work: Placing, claims: Claims, placement: FromBundle): Placement {
  const { relocation } = work;
  const { onto } = placement;
  if (onto) {
    const to = relocation.transcriptFor(work, placement);
    const isBlocked = to !== onto.transcript && claims.isTaken(placement);
    return isBlocked ? { ...placement, cwd: onto.cwd ?? placement.cwd } : placement;
  }
  let arrival = placement;
  while (claims.isTaken(arrival)) arrival = { ...arrival, id: forkIdOf(relocation, arrival.id, arrival.cwd) };
  return arrival;
}

/** Plans the writes for those of the sessions that can be placed, and returns them. */
export function placeSessions(work: Placing, wanted: Placement[]): Placed[] {
  const { root, draft, relocation, ids } = work;
  const claims = claimsOf(work);
  const placed = wanted.flatMap((wish): Placed[] => {
    const placement =
      wish.kind === 'import'
        ? placeArrival(work, claims, wish)
        : (wish.kind === 'copy' ? placeCopy : placeMove)(work, claims, wish);
    if (!placement) return [];
    const settled = { ...placement, transcript: relocation.transcriptFor(work, placement) };
    claims.claim(settled);
    ids.set(wish.session.id, settled.id);
    return [settled];
  });
  if (placed.length > 0) relocation.relocate({ root, draft, idHere: (id) => ids.get(id) ?? id }, placed);
  return placed;
}
