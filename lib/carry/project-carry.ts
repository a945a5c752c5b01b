// The engine and its project step as one import, which a hook loads only when there is something to carry.
import { type Outcome, runCarry } from './engine.ts';
import type { AutomaticRequest } from './step.ts';
import { project } from './steps/project/index.ts';

export const runProjectCarry = (request: AutomaticRequest): Promise<Outcome> => runCarry(project, request);
