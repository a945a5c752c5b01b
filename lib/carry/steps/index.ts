import { Refusal } from '../../system/refusal.ts';
import type { CarryStep, RepairRequest } from '../step.ts';
import { importStep } from '../bundle/import-step.ts';
import { project } from './project/index.ts';
import { sessionLocations } from './session-locations.ts';
import { toolSlots } from './tool-slots.ts';

/** The steps of `rootbound carry`. */
export const steps: readonly CarryStep<RepairRequest>[] = [project, sessionLocations, toolSlots];

export function stepNamed(name: string): CarryStep<RepairRequest> {
  const step = steps.find((known) => known.name === name);
  if (!step)
    throw new Refusal(
      `"${name}" is not a known step. Choose from ${steps.map((known) => known.name).join(', ')}.`,
    );
  return step;
}

/** The step that wrote a journal, as far as an undo needs it. */
export const journalledStep = (name: string): Omit<CarryStep, 'plan'> =>
  name === importStep.name ? importStep : stepNamed(name);
