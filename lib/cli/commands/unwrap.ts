import { unwrapServer } from '../../install/unwrap.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson } from '../output.ts';

export const command = defineCommand({
  usage: 'unwrap <name>',
  summary: 'Take an MCP server out from behind the proxy',
  examples: [['unwrap filesystem', 'Start this server directly again']],
  options: (yargs) =>
    yargs
      .positional('name', { type: 'string', demandOption: true, describe: 'As in `claude mcp list`' })
      .option('json', jsonOption),
  run({ name, json }, { root, cwd }) {
    const result = unwrapServer(root, cwd, name);
    if (json) printJson(result);
    else print(result.changed ? `Unwrapped ${name}.` : `${name} was not wrapped.`);
  },
});
