import type { Placed } from '../../../agents/contract/relocation.ts';
import type { Shift } from '../../../paths/shift.ts';
import { describeShift } from '../../../sessions/origin.ts';
import { plural } from '../../../system/text.ts';
import type { Draft } from '../../../writes/draft.ts';
import { countSessions } from '../../counts.ts';
import { type CarryRequest, isTransfer, type Plan, typedOrigin } from '../../step.ts';

function titleOf(request: CarryRequest, [first, ...others]: Shift[], draft: Draft): string {
  const from = typedOrigin(request);
  if (from !== undefined && draft.writes.length === 0) return `There is nothing to carry from ${from}`;
  if (!first && draft.writes.length > 0) return "An agent's store was moved or copied";
  if (!first) return `Nothing is known to have happened to ${request.cwd}`;
  if (isTransfer(request)) return `${request.kind === 'move' ? 'Move' : 'Copy'} ${first.from} to ${first.to}`;
  return describeShift(first) + (others.length > 0 ? `, with ${plural(others.length, 'more folder')}` : '');
}

export function finishPlan(request: CarryRequest, shifts: Shift[], draft: Draft, placed: Placed[]): Plan {
  const movedFrom = shifts.filter(({ mode }) => mode === 'move').map(({ from }) => from);
  return {
    title: titleOf(request, shifts, draft),
    writes: draft.writes,
    notes: draft.notes,
    counts: countSessions(placed.map(({ session }) => session)),
    subjects: [
      ...new Set([...shifts.map(({ to }) => to), ...(shifts.length > 0 ? movedFrom : [request.cwd])]),
    ],
    shifts,
    sessions: placed.flatMap(({ session, id }) =>
      [...new Set([session.id, id])].map((each) => ({ agent: session.agent, id: each })),
    ),
  };
}
