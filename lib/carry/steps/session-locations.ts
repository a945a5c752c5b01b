// Turns the absolute strings in another program's root into locations.
import { foreignRoot } from '../../agents/roots.ts';
import type { CarryStep, RepairRequest } from '../step.ts';

export const sessionLocations: CarryStep<RepairRequest> = {
  name: 'session-locations',
  kinds: foreignRoot.kinds,
  check: (_, { root, retired }) => foreignRoot.refuseInUse(root, retired),
  plan({ root, from, apply, retired }) {
    if (apply) foreignRoot.refuseInUse(root, retired);
    return { ...foreignRoot.planLocations(root, from), subjects: [root.path] };
  },
};
