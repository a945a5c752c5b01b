import * as z from 'zod';
import { admitCommand } from '../../admission/built-in-calls.ts';
import { isFolder, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { ServeCall, Tool } from './call.ts';
import { holderOf, withCheckoutNote, type Place, placeOf, resolveIn } from './place.ts';
import { type ShellResult, startShell } from './shell.ts';
import { defineTool, pathInput } from './tool.ts';

/** The last cwd, as long as it lies in the session root or nothing says where that is. */
function usualFolder(place: Place, last: string | undefined): string {
  if (last === undefined || !isFolder(last)) return place.path;
  const holder = holderOf(place, last);
  return holder === place.path || (holder !== undefined && place.rule === 'workspace') ? last : place.path;
}

type NotedResult = ShellResult & { notes: string[] };

const describeResult = ({ output, failure, notes }: NotedResult): string =>
  [output.trimEnd(), failure && `The command ${failure}.`, ...notes].filter(Boolean).join('\n') ||
  '(no output)';

async function runOnce(
  call: ServeCall,
  place: Place,
  cwd: string,
  command: string,
  timeoutMs: number,
): Promise<NotedResult> {
  const { root } = call.service;
  const runInSlot = await admitCommand(root, call, place, command, cwd);
  // The shell is ready before the slot is consumed, so one that cannot start leaves nothing UNKNOWN.
  const shell = await startShell(cwd, root.env);
  try {
    const result = await runInSlot(() => shell.run(command, timeoutMs, call.signal));
    if (result.unknown === undefined) return result;
    throw new Refusal(withCheckoutNote(`${describeResult(result)}\n${result.unknown}`, place, place.path));
  } finally {
    await shell.stop();
  }
}

export const bashTool: Tool = defineTool({
  description:
    'Runs a bash command in the checkout that you are working in. The working folder is kept from call to call; ' +
    'variables and background jobs are not.',
  readOnly: false,
  input: {
    command: z
      .string()
      .min(1)
      .refine((text) => !text.includes('\0'), 'A command cannot hold a NUL'),
    cwd: pathInput.optional().describe('Absolute, or relative to the top of the checkout.'),
    timeout_ms: z.int().min(1).max(600_000).default(120_000),
  },
  async run({ command, cwd: typed, timeout_ms: timeoutMs }, call) {
    const { shellCwds } = call.service;
    const routed = await placeOf(call, { paths: typed ? [typed] : [], readOnly: false });
    const cwd = typed ? resolveIn(call, routed, typed) : usualFolder(routed, shellCwds.get(routed.callerId));
    if (!isFolder(cwd)) throw new Refusal(`${cwd} is not a folder.`);
    const holder = holderOf(routed, cwd);
    const result = await runOnce(call, { ...routed, path: holder ?? routed.path }, cwd, command, timeoutMs);
    const last = realPath(result.cwd ?? cwd);
    shellCwds.set(routed.callerId, last);
    const next = usualFolder(routed, last);
    const reset = last !== cwd && next !== last ? `\nThe next command starts in ${next} again.` : '';
    const text = withCheckoutNote(describeResult(result) + reset, routed, holder);
    if (result.failure) throw new Refusal(text);
    return text;
  },
});
