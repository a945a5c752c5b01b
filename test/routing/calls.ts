import { randomUUID } from 'node:crypto';
import { quickDigest, recordCall } from '../../lib/store/call-records.ts';
import type { Sandbox } from '../support/sandbox.ts';

/** A call as a client would send it, after its hook has recorded `cwd`. */
export function recordedCall(
  box: Sandbox,
  cwd: string,
  args = {},
  { name = 'plain', id = `toolu_${randomUUID()}`, ...caller } = {},
) {
  const tool = `mcp__probe__${name}`;
  recordCall(box.root, id, {
    client: process.ppid,
    sessionId: 's1',
    cwd,
    tool,
    digest: quickDigest(args),
    ...caller,
  });
  return { name, arguments: args, _meta: { 'claudecode/toolUseId': id } };
}

/** A main checkout with one worktree inside it and one beside it, whose name starts like the main one's. */
export function threeCheckouts(box: Sandbox, files = {}) {
  const main = box.repo('app', {
    'src/a.txt': 'a\n',
    '.gitignore': '.env\ntrees/\ndata/\n*.db\nnode_modules/\n',
    ...files,
  });
  return { main, inner: box.worktree(main, 'app/trees/inner'), outer: box.worktree(main, 'app-2') };
}
