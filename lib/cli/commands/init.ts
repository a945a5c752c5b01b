import { init } from '../../install/init.ts';
import { launcherPath, suggest } from '../../store/suggest.ts';
import { exists } from '../../system/files.ts';
import { agentOption } from '../agent-option.ts';
import { defineCommand, jsonOption } from '../command.ts';
import { keepSessions, mentionCleanup } from '../keep-sessions.ts';
import { print } from '../output.ts';
import { printSteps } from '../steps.ts';

export const command = defineCommand({
  usage: 'init',
  summary: "Install the hooks: the user's, and this repository's",
  examples: [
    ['init', 'Install, upgrade or repair'],
    ['init --agent codex,gemini,opencode,pi', 'Guard these clients too'],
    ['init --shared', 'Also give the git hooks to a team that uses husky'],
  ],
  options: (yargs) =>
    yargs
      .option('agent', { ...agentOption, describe: 'Guard these clients too, from now on' })
      .option('shared', { type: 'boolean', describe: 'Also write the tracked .husky files' })
      .option('wrap', { type: 'boolean', describe: 'Also wrap every MCP server that you have approved' })
      .option('keep-sessions', { type: 'boolean', describe: 'Stop clients from deleting old sessions' })
      .option('downgrade', { type: 'boolean', describe: 'Replace a newer installed version' })
      .option('json', jsonOption),
  async run({ agent, shared = false, downgrade = false, keepSessions: keep, wrap, json }, { root, cwd }) {
    const isFirst = !exists(launcherPath(root));
    const report = await init(root, { cwd, shared, downgrade, wrap, agents: agent });
    if (keep) await keepSessions(root, cwd, report);
    else if (isFirst) await mentionCleanup(root, report);
    const status = printSteps(report, 'installed', json);
    if (!json && status === 0) print(`Next: ${suggest(root, 'status')}`);
    return status;
  },
});
