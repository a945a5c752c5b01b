import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { findTarget } from '../../lib/commits/target.ts';
import { explain } from '../../lib/commits/why.ts';
import type { Sandbox } from './sandbox.ts';

/** The prompts that `why` gives, without the cost of a process. */
export async function promptsBehind({ root }: Pick<Sandbox, 'root'>, cwd: string, typed: string) {
  const target = findTarget(root, cwd, typed, (path) => resolve(cwd, path));
  return (await explain(root, target, assert.fail)).sessions.flatMap(({ prompts }) => prompts);
}
