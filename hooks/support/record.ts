import { recordCwd } from '../../lib/store/cwd-records.ts';
import type { HookPart } from './run.ts';

/** The first part of every hook, so that no early return can skip it. */
export const recordCallerCwd: HookPart = ({ root, payload }) => recordCwd(root, payload, payload.cwd);
