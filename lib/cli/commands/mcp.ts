import ms from 'ms';
import { findCheckout } from '../../checkout/checkout.ts';
import { runProxy } from '../../mcp/proxy/proxy.ts';
import { realPath } from '../../system/files.ts';
import { defineCommand, UsageError } from '../command.ts';

const listOption = (describe: string) =>
  ({ type: 'string', array: true, requiresArg: true, describe }) as const;

const namesIn = (lists: string[] = []): string[] => lists.flatMap((list) => list.match(/[^\s,]+/g) ?? []);

const summary = "Run a stdio MCP server so that it follows each call's checkout";

export const command = defineCommand({
  usage: 'mcp',
  summary,
  examples: [
    ['mcp -- mcp-server-filesystem .', 'Serve the files of whichever worktree calls'],
    ['mcp --keep tools -- node tools --repo {root}', 'Name the checkout, and pin a folder'],
  ],
  options: (yargs) =>
    yargs
      .usage(`$0 mcp [options] -- COMMAND...\n\n${summary}`)
      .option('keep', listOption('A path that never follows a call'))
      .option('shared-tools', listOption("Tools that go to the workspace's server"))
      .option('once', listOption('Tools to run at most once'))
      .option('max-children', {
        type: 'number',
        default: 16,
        requiresArg: true,
        describe: "The most servers besides the workspace's",
      })
      .option('idle', {
        type: 'string',
        default: '10m',
        requiresArg: true,
        describe: 'Stop a server unused for this long',
      })
      // `wrap` marks a local override of a shared server with it.
      .option('override', { type: 'boolean', hidden: true }),
  async run({ keep = [], sharedTools, once, maxChildren, idle }, context) {
    const { root, cwd, rest } = context;
    const [program, ...args] = rest;
    if (!program) throw new UsageError("Give the server's command after --.");
    if (!Number.isInteger(maxChildren) || maxChildren < 1) {
      throw new UsageError('--max-children must be a whole number, 1 or more.');
    }
    const idleMs = /[a-z]$/i.test(idle) ? ms(idle as ms.StringValue) : 0;
    if (!(idleMs > 0)) throw new UsageError('--idle must be a duration with its unit, such as 30s or 10m.');
    await runProxy({
      root,
      server: {
        command: program,
        args,
        cwd,
        env: process.env,
        workspace: findCheckout(cwd),
        keep: keep.map((typed) => realPath(context.path(typed))),
      },
      sharedTools: namesIn(sharedTools),
      once: namesIn(once),
      maxChildren,
      idleMs,
      input: process.stdin,
      output: process.stdout,
      errors: process.stderr,
    });
  },
});
