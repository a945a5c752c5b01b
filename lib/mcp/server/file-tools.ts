import { relative } from 'node:path';
import * as z from 'zod';
import { runEdit } from '../../admission/built-in-calls.ts';
import { createFile, replaceInFile } from '../../code/edit.ts';
import { MOST_LINES, readLines } from '../../code/read.ts';
import type { Tool } from './call.ts';
import { withCheckoutNote, placeOf, projectFile } from './place.ts';
import { defineTool, pathInput } from './tool.ts';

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
    return withCheckoutNote(readLines(file, offset, limit), place, holder);
  },
});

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
    const name = relative(holder, file);
    const edit = async (): Promise<string> => {
      if (before) return `Edited ${name} at line ${replaceInFile(file, before, after)}.`;
      createFile(file, after);
      return `Created ${name}.`;
    };
    return withCheckoutNote(await runEdit(call.service.root, call, place, file, edit), place, holder);
  },
});
