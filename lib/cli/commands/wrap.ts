import { hasHooks } from '../../install/hooks.ts';
import { serverLabel } from '../../install/servers.ts';
import { type WrapResult, wrapServers } from '../../install/wrap.ts';
import { suggest } from '../../store/suggest.ts';
import { shellCommand } from '../../system/text.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';
import { proxyFlags, proxyOptions } from '../proxy-options.ts';
import { oneNameJson } from '../wrap-result.ts';

function describe(result: WrapResult): string {
  const name = serverLabel(result, result.name);
  if (!result.changed) return `${name} was already wrapped.`;
  const how = result.scope === 'project' ? 'with a local override of .mcp.json' : `in ${result.scope} scope`;
  return `Wrapped ${name} ${how}. From the next session on, the proxy runs:\n  ${shellCommand(result.command)}`;
}

export const command = defineCommand({
  usage: 'wrap [names..]',
  summary: 'Put configured MCP servers behind the proxy',
  examples: [
    ['wrap --all', "Make every server follow each call's checkout"],
    ['wrap notes --keep docs', 'Wrap one, but leave its docs argument where it is'],
    ['wrap files git --agent codex', "Wrap two of Codex's servers"],
  ],
  options: (yargs) =>
    yargs
      .positional('names', { type: 'string', array: true, describe: 'As in `claude mcp list`' })
      .option('all', { type: 'boolean', describe: 'Every stdio server that you have approved' })
      .option('agent', agentOption)
      .options(proxyOptions)
      .option('json', jsonOption),
  run(options, { root, cwd }) {
    const { names = [], all = false, agent: agents, json } = options;
    if (all === names.length > 0) throw new UsageError('Give either the names of servers, or --all.');
    const flags = proxyFlags(options);
    const hooked = hasHooks(root);
    const { servers, skipped } = wrapServers(root, { cwd, names: all ? 'all' : names, agents, flags });
    if (!hooked && servers.length > 0) {
      printWarning(
        `Without the hooks the proxy cannot follow cd or a subagent.\nNext: ${suggest(root, 'init')}`,
      );
    }
    if (json && names.length !== 1)
      return printJson({ changed: servers.some(({ changed }) => changed), servers, skipped });
    if (json) printJson(oneNameJson(servers));
    else for (const server of servers) print(describe(server));
    for (const server of skipped)
      (json ? printWarning : print)(`Skipped ${serverLabel(server, server.name)}: ${server.reason}`);
    if (servers.length + skipped.length === 0) print('No stdio server to wrap here.');
  },
});
