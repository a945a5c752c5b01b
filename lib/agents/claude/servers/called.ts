// Which server a call goes to. The hook's payload says where the client found it, but not how it is started.
import { resolve } from 'node:path';
import { parseLine } from '../../../formats/json.ts';
import type { Root } from '../../../store/root.ts';
import { processes } from '../../../system/process-table.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import type { McpEvent, ServerEntry } from '../../contract/servers.ts';
import { readClaudeState } from '../state-file.ts';
import { serverConfig } from './config.ts';
import { entriesOf, readLoosely } from './entries.ts';
import { serversOfPlugin } from './plugins.ts';

/** An option may be given several times, and with several values. */
function valuesOf(args: string[], option: string): string[] {
  const words = args.flatMap((word) =>
    word.startsWith(`${option}=`) ? [option, word.slice(option.length + 1)] : word,
  );
  return words.filter(
    (word, index) =>
      word !== option && words.slice(0, index + 1).findLast((earlier) => earlier.startsWith('-')) === option,
  );
}

function commandLineServers({ client, launchFolder }: McpEvent): ServerEntry[] {
  const started = processes.startedWith((args) =>
    args.some((word) => /^--(mcp-config|plugin-dir)\b/.test(word)),
  );
  const args = started.find(({ pid }) => pid === client)?.args ?? [];
  const configured = valuesOf(args, '--mcp-config').flatMap((value) => {
    const config = parseLine(value) ?? readLoosely(resolve(launchFolder, value));
    return entriesOf(config.mcpServers, { scope: 'session', owner: undefined, file: '' });
  });
  const ofPlugins = valuesOf(args, '--plugin-dir').flatMap((folder) =>
    serversOfPlugin(resolve(launchFolder, folder)),
  );
  return [...configured.toReversed(), ...ofPlugins].map((server) => ({ ...server, scope: 'session' }));
}

export function serverOfCall(root: Root, event: McpEvent): ServerEntry | undefined {
  const { name: called, source } = recordField(event.server);
  const candidates = [
    ...(source === 'dynamic' || source === 'plugin' ? commandLineServers(event) : []),
    ...(source === 'dynamic' ? [] : serverConfig(root, readClaudeState(root)).at(event.launchFolder)),
  ];
  return candidates.find(({ name }) =>
    called === undefined ? event.tool.startsWith(`mcp__${name.replace(/[^\w-]/g, '_')}__`) : name === called,
  );
}
