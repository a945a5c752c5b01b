import { setFlagsFromString } from 'node:v8';
import { TOOL_NAMES, type ToolName } from '../../mcp/server/tool-names.ts';
import { shellCommand } from '../../system/text.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';

/** By default V8 trades memory for speed: it lets its heaps grow freely, and compiles each grammar a second time. */
const FRUGAL = '--semi-space-growth-factor=1 --heap-growing-percent=25 --liftoff-only';

function toolsIn(lists: string[]): ToolName[] {
  const named = ['code_search', ...(lists.join().match(/[^\s,]+/g) ?? [])];
  const unknown = named.find((name) => !TOOL_NAMES.some((known) => known === name));
  if (unknown) throw new UsageError(`--tools names ${unknown}, but the tools are ${TOOL_NAMES.join(', ')}.`);
  return TOOL_NAMES.filter((name) => named.includes(name));
}

export const command = defineCommand({
  usage: 'serve',
  summary: "Serve code tools that answer from each call's own checkout",
  examples: [
    ['serve', 'Offer code_search to the MCP client that starts this'],
    ['serve --http --tools read,edit,bash', 'Run one daemon, with every tool, for all sessions'],
  ],
  options: (yargs) =>
    yargs
      .option('tools', {
        type: 'string',
        array: true,
        requiresArg: true,
        describe: 'Also offer these: read, edit, bash',
      })
      .option('http', { type: 'boolean', describe: 'Speak Streamable HTTP on loopback' })
      .option('port', {
        type: 'number',
        requiresArg: true,
        describe: 'The port; by default a fixed one for each project',
      })
      .option('json', jsonOption),
  async run({ tools = [], http, port, json }, { root, cwd }) {
    const names = toolsIn(tools);
    if (!http && (port !== undefined || json)) throw new UsageError('--port and --json need --http.');
    if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535)) {
      throw new UsageError('--port must be a whole number from 0 to 65535.');
    }
    setFlagsFromString(FRUGAL);
    // The MCP SDK is slow to load, and help needs none of it.
    const { createService } = await import('../../mcp/server/service.ts');
    const service = createService(root, cwd, names);
    if (!http) {
      const { serveStdio } = await import('../../mcp/server/stdio.ts');
      return serveStdio(service, process.stdin, process.stdout, ({ message }) => printWarning(message));
    }
    const { serveHttp } = await import('../../mcp/server/http.ts');
    const { url, token } = await serveHttp(service, port);
    const header = `Authorization: Bearer ${token}`;
    const add = shellCommand([
      'claude',
      'mcp',
      'add',
      '--transport',
      'http',
      'rootbound',
      url,
      '--header',
      header,
    ]);
    if (json) return printJson({ url, token, command: add });
    return print(
      `Serving ${names.join(', ')} at ${url}\nTo add it to Claude Code, run this in ${cwd}:\n  ${add}`,
    );
  },
});
