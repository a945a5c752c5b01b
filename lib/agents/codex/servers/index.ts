import { basename, join } from 'node:path';
import { serversInFiles } from '../../shared/servers/server-files.ts';
import type { ServersPart } from '../../contract/servers.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import { readConfig, REQUIREMENTS_FILE } from '../config.ts';
import { codexHome } from '../sessions/store.ts';

/** An administrator allows a server by its name and its program, given as a text or with matchers for its arguments. */
function whyPinned(_cwd: string, name: string): string | undefined {
  const { identity } = recordField(recordField(readConfig(REQUIREMENTS_FILE).mcp_servers)[name]);
  const { command } = recordField(identity);
  const program = textField(command) ?? textField(recordField(command).executable);
  return program === undefined || basename(program) === 'rootbound'
    ? undefined
    : `${REQUIREMENTS_FILE} allows it only as ${program}, and a wrapper turns it off.`;
}

export const servers: ServersPart = {
  ...serversInFiles({
    syntax: 'toml',
    key: 'mcp_servers',
    userFiles: (root) => [join(codexHome(root), 'config.toml')],
    projectNames: ['.codex/config.toml'],
    projectFolders: (upward) => upward,
    inherits: true,
    whyPinned,
  }),
  addCommand: 'codex mcp add',
  client: { structuredOnlyName: 'codex-mcp-client' },
};
