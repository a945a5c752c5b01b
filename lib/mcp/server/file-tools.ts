import { relative } from 'node:path';
import * as z from 'zod';
import { findProject } from '../../checkout/project.ts';
import { createFile, replaceInFile } from '../../code/edit.ts';
import { MOST_LINES, readLines } from '../../code/read.ts';
import { repath } from '../../paths/containment.ts';
import { guardEdit } from '../../routing/edit-guard.ts';
import { exists } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import type { Call, Tool } from './call.ts';
import { located, type Place, placeOf, projectFile } from './place.ts';
import { defineTool, inSlot, pathInput } from './tool.ts';

const path = pathInput
  .min(1)
  .describe('Absolute, or relative to the top of the checkout that you are working in.');

export const readTool: Tool = defineTool({
  description: 'Reads a text file of this project, with line numbers.',
  readOnly: true,
  input: {
    path,
    offset: z.int().min(1).default(1).describe('The first line to show.'),
    limit: z.int().min(1).default(MOST_LINES).describe('The most lines to show.'),
  },
  async run({ path: typed, offset, limit }, call) {
    const place = await placeOf(call, { paths: [typed], readOnly: true, followShell: true });
    const { file, holder } = projectFile(call, place, typed);
    return located(readLines(file, offset, limit), place, holder);
  },
});

/** A `cd` in the shell is too weak a sign to choose between two files that both exist. */
function refuseAmbiguous({ rule, path: checkout, workspace }: Place, file: string): void {
  const twin = repath(file, checkout, findProject(checkout).path);
  if (rule !== 'shell' || checkout === workspace || twin === file || !exists(twin)) return;
  throw new Refusal(
    `The path is ambiguous: it could mean ${file} or ${twin}. Give an absolute path, or pass repo_root.`,
  );
}

async function obeyGuard(call: Call, place: Place, file: string): Promise<void> {
  const verdict = await guardEdit(call.service.root, place.callerCheckout, [file]);
  if (verdict?.decision === 'deny') throw new Refusal(verdict.reason);
  if (verdict && !(await call.confirm(`${verdict.reason}\nEdit it all the same?`))) {
    throw new Refusal(
      `${verdict.reason}\nThe edit guard is set to ask, and the user has not allowed this edit.`,
    );
  }
}

export const editTool: Tool = defineTool({
  description:
    'Replaces the one occurrence of old_string in a file of this project. With no old_string, creates the file.',
  readOnly: false,
  input: {
    path,
    old_string: z.string().optional().describe('The exact text to replace, which must occur once.'),
    new_string: z.string().describe('The text to put in its place, or the content of the new file.'),
  },
  async run({ path: typed, old_string: before, new_string: after }, call) {
    const place = await placeOf(call, { paths: [typed], readOnly: false, followShell: true });
    const { file, holder } = projectFile(call, place, typed);
    refuseAmbiguous(place, file);
    await obeyGuard(call, place, file);
    const name = relative(holder, file);
    const edit = async (): Promise<string> => {
      if (before) return `Edited ${name} at line ${replaceInFile(file, before, after)}.`;
      createFile(file, after);
      return `Created ${name}.`;
    };
    // An edit is atomic, so one that fails has a known outcome too.
    const [outcome] = await inSlot(call, place, () => Promise.allSettled([edit()]));
    if (outcome.status === 'rejected') throw outcome.reason;
    return located(outcome.value, place, holder);
  },
});
