import { createReadStream } from 'node:fs';
import { importBundle } from '../../carry/bundle/import.ts';
import { exists, isFolder } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { concludeCarry, dryRunOption } from '../carrying.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { withProgress } from '../progress.ts';

function sourceOf(file: string): { name: string; stream: NodeJS.ReadableStream } {
  if (file === '-' && process.stdin.isTTY)
    throw new UsageError('With -, the bundle must come from a pipe or a file.');
  if (file === '-') return { name: 'The bundle on stdin', stream: process.stdin };
  if (!exists(file) || isFolder(file))
    throw new Refusal(`${file} ${exists(file) ? 'is a folder' : 'does not exist'}.`);
  return { name: file, stream: createReadStream(file, { highWaterMark: 2 ** 18 }) };
}

export const command = defineCommand({
  usage: 'import [file]',
  summary: "Add a bundle's sessions to this clone",
  examples: [
    ['import ~/sessions.tgz', 'Bind the sessions to this clone'],
    ['import ~/sessions.tgz --dry-run', 'Only show what would change'],
  ],
  options: (yargs) =>
    yargs
      .positional('file', {
        type: 'string',
        describe: 'A bundle, or - for stdin. With none, finish an interrupted import',
      })
      // Without this, yargs reads a lone dash as no value.
      .nargs('file', 1)
      .options({
        force: { type: 'boolean', describe: 'Import a bundle of another repository' },
        'dry-run': dryRunOption,
        json: jsonOption,
      }),
  async run({ file: typed, force = false, dryRun, json }, context) {
    const { root, cwd } = context;
    const file = typed === undefined || typed === '-' ? typed : context.path(typed);
    const words = ['import', ...(file === undefined ? [] : [file]), '-C', cwd, ...(force ? ['--force'] : [])];
    const open = file === undefined ? undefined : () => sourceOf(file);
    const outcome = await withProgress((reporter) =>
      importBundle({ root, cwd, apply: !dryRun, ...reporter }, { open, force, words }),
    );
    await concludeCarry(root, outcome, json, words);
  },
});
