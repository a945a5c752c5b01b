import { hasHooks } from '../../install/hooks.ts';
import { wrapServer } from '../../install/wrap.ts';
import { suggest } from '../../store/suggest.ts';
import { shellCommand } from '../../system/text.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { print, printJson, printWarning } from '../output.ts';

const repeatable = { type: 'string', array: true, requiresArg: true } as const;

const flagsFor = (name: string, values: string[] = []): string[] =>
  values.flatMap((value) => (value.startsWith('-') ? [`${name}=${value}`] : [name, value]));

export const command = defineCommand({
  usage: 'wrap <name>',
  summary: 'Put a configured MCP server behind the proxy',
  examples: [
    ['wrap filesystem', "Make this server follow each call's checkout"],
    ['wrap notes --keep docs', 'Do so, but leave its docs argument where it is'],
  ],
  options: (yargs) =>
    yargs
      .positional('name', { type: 'string', demandOption: true, describe: 'As in `claude mcp list`' })
      .option('keep', { ...repeatable, describe: 'A path that does not follow the checkout' })
      .option('shared-tools', { ...repeatable, describe: "Tools that go to the workspace's child" })
      .option('once', { ...repeatable, describe: 'Tools whose calls run at most once' })
      .option('json', jsonOption),
  run({ name, keep, sharedTools, once, json }, { root, cwd }) {
    const flags = [
      ...flagsFor('--keep', keep),
      ...flagsFor('--shared-tools', sharedTools),
      ...flagsFor('--once', once),
    ];
    const hooked = hasHooks(root);
    const result = wrapServer(root, { cwd, name, flags });
    if (!hooked) {
      printWarning(
        `Without the hooks the proxy cannot follow cd or a subagent.\nNext: ${suggest(root, 'init')}`,
      );
    }
    if (json) return printJson(result);
    if (!result.changed) return print(`${name} was already wrapped.`);
    const how =
      result.scope === 'project' ? 'with a local override of .mcp.json' : `in ${result.scope} scope`;
    print(
      `Wrapped ${name} ${how}. From the next session on, the proxy runs:\n  ${shellCommand(result.command)}`,
    );
  },
});
