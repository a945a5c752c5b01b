import { findCheckout } from '../../checkout/checkout.ts';
import { SERVER_NODE_OPTIONS } from '../../install/launchers.ts';
import { runProxy } from '../../mcp/proxy/proxy.ts';
import { realPath } from '../../system/files.ts';
import { defineCommand, UsageError } from '../command.ts';
import { proxyOptions, proxySettings } from '../proxy-options.ts';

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
      .options(proxyOptions)
      // `wrap` marks a local override of a shared server with it.
      .option('override', { type: 'boolean', hidden: true }),
  async run(options, context) {
    const { root, cwd, rest } = context;
    const [program, ...args] = rest;
    if (!program) throw new UsageError("Give the server's command after --.");
    if (options.override) {
      const { refuseDeclinedOverride } = await import('../../install/overrides.ts');
      refuseDeclinedOverride(root, cwd, rest);
    }
    const { [SERVER_NODE_OPTIONS]: nodeOptions, ...env } = process.env;
    await runProxy({
      root,
      server: {
        command: program,
        args,
        cwd,
        env: nodeOptions === undefined ? env : { ...env, NODE_OPTIONS: nodeOptions },
        workspace: findCheckout(cwd),
        keep: (options.keep ?? []).map((typed) => realPath(context.path(typed))),
      },
      ...proxySettings(options),
      input: process.stdin,
      output: process.stdout,
      errors: process.stderr,
    });
  },
});
