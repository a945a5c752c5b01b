import { hooksUpkeep, launcherUpkeep } from './install.ts';
import { serversUpkeep } from './servers.ts';
import type { Upkeep } from './types.ts';

/** Every part of `status` and `prune`, in the order shown, under the topic by which its failure is reported. */
export const UPKEEP: Record<string, Upkeep> = {
  launcher: launcherUpkeep,
  hooks: hooksUpkeep,
  servers: serversUpkeep,
};
