import type { Origin } from './effects.ts';
import type { Site } from './invocation.ts';

export function originOf({ part, state, scope }: Site): Origin {
  const { effects, shared, installs, unseen } = scope.tracer.trace;
  return {
    part: scope.scriptCall ?? part,
    cwd: state.cwd,
    order: effects.length + shared.length + installs.length + unseen.length,
    conditional: scope.conditional,
  };
}
