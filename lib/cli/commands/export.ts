import { findProject } from '../../checkout/project.ts';
import { planExport } from '../../carry/bundle/export.ts';
import { packBundle } from '../../carry/bundle/pack.ts';
import { countSessions } from '../../carry/counts.ts';
import { writeNewFile } from '../../system/new-file.ts';
import { plural } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printJson, printNotice } from '../output.ts';
import { withProgress } from '../progress.ts';
import { searchOptions } from '../search-options.ts';

const SECRETS = 'Transcripts can hold secrets, such as keys that an agent has read. Keep the bundle private.';

export const command = defineCommand({
  usage: 'export <file>',
  summary: "Pack this project's sessions for another machine",
  examples: [
    ['export ~/sessions.tgz', 'Write a bundle'],
    ['export - | ssh laptop rootbound import - -C src/app', 'Send it through ssh'],
  ],
  options: (yargs) =>
    yargs
      .positional('file', { type: 'string', demandOption: true, describe: 'A new file, or - for stdout' })
      // Without this, yargs reads a lone dash as no value.
      .nargs('file', 1)
      .options({
        since: searchOptions.since,
        agent: agentOption,
        session: {
          type: 'string',
          array: true,
          requiresArg: true,
          describe: 'Only this session; may be repeated',
        },
        json: jsonOption,
      }),
  async run({ file: typed, since: sinceMs, agent: agents, session: sessions, json }, context) {
    const file = typed === '-' ? undefined : context.path(typed);
    if (file === undefined && (json || process.stdout.isTTY))
      throw new UsageError('With -, stdout is the bundle. Send it to a pipe or a file, without --json.');
    const { root, cwd } = context;
    const { manifest, groups, notes } = await planExport({
      root,
      project: findProject(cwd),
      agents,
      sinceMs,
      sessions,
    });
    await withProgress(({ progress }) => {
      const pack = (output: NodeJS.WritableStream): Promise<void> =>
        packBundle(manifest, groups, output, progress);
      return file === undefined ? pack(process.stdout) : writeNewFile(file, pack);
    });
    const counts = countSessions(manifest.sessions);
    if (json) return printJson({ file, counts, notes: [...notes, SECRETS] });
    const summary = `Exported ${plural(counts.sessions ?? 0, 'session')}${file === undefined ? '' : ` to ${file}`}.`;
    return (file === undefined ? printNotice : print)([summary, ...notes, SECRETS].join('\n'));
  },
});
