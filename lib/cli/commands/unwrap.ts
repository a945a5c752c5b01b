import { serverLabel } from '../../install/servers.ts';
import { unwrapServer } from '../../install/unwrap.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';
import { oneNameJson } from '../wrap-result.ts';

export const command = defineCommand({
  usage: 'unwrap <name>',
  summary: 'Take an MCP server out from behind the proxy',
  examples: [['unwrap filesystem', 'Start this server directly again']],
  options: (yargs) =>
    yargs
      .positional('name', { type: 'string', demandOption: true, describe: 'As in `claude mcp list`' })
      .option('agent', agentOption)
      .option('json', jsonOption),
  run({ name, agent, json }, { root, cwd }) {
    const results = unwrapServer(root, cwd, name, agent);
    if (json) return printJson(oneNameJson(results));
    for (const result of results) {
      const label = serverLabel(result, name);
      print(result.changed ? `Unwrapped ${label}.` : `${label} was not wrapped.`);
    }
  },
});
