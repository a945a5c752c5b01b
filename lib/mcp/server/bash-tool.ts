import * as z from 'zod';
import { selectCommand } from '../../ledger/shell-rules.ts';
import { readConfig } from '../../store/config.ts';
import { isFolder, realPath } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Call, Tool } from './call.ts';
import { holderOf, located, type Place, placeOf, resolveIn } from './place.ts';
import { type ShellOutcome, startShell } from './shell.ts';
import { defineTool, inSlot, pathInput } from './tool.ts';

/** The last cwd, as long as it lies in the session root or nothing says where that is. */
function usualFolder(place: Place, last: string | undefined): string {
  if (last === undefined || !isFolder(last)) return place.path;
  const holder = holderOf(place, last);
  return holder === place.path || (holder !== undefined && place.rule === 'workspace') ? last : place.path;
}

const describeOutcome = ({ output, failure }: ShellOutcome): string =>
  [output.trimEnd(), failure && `The command ${failure}.`].filter(Boolean).join('\n') || '(no output)';

async function runOnce(
  call: Call,
  place: Place,
  cwd: string,
  command: string,
  timeoutMs: number,
): Promise<ShellOutcome> {
  const { root } = call.service;
  const selected = selectCommand(command, readConfig(root, place.path));
  const shell = await startShell(cwd, root.env);
  const work = async (): Promise<ShellOutcome> => {
    const outcome = await shell.run(command, timeoutMs, call.signal);
    if (!selected || !(outcome.interrupted || selected.detached)) return outcome;
    const text = `${describeOutcome(outcome)}\nWhether its ${selected.rule} took effect is UNKNOWN.`;
    throw new Refusal(located(text, place, place.path));
  };
  try {
    return await inSlot(call, place, work, selected && command);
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
    const cwd = typed ? resolveIn(call, routed, typed) : usualFolder(routed, shellCwds.get(routed.asker));
    if (!isFolder(cwd)) throw new Refusal(`${cwd} is not a folder.`);
    const holder = holderOf(routed, cwd);
    const outcome = await runOnce(call, { ...routed, path: holder ?? routed.path }, cwd, command, timeoutMs);
    const last = realPath(outcome.cwd ?? cwd);
    shellCwds.set(routed.asker, last);
    const next = usualFolder(routed, last);
    const reset = last !== cwd && next !== last ? `\nThe next command starts in ${next} again.` : '';
    const text = located(describeOutcome(outcome) + reset, routed, holder);
    if (outcome.failure) throw new Refusal(text);
    return text;
  },
});
