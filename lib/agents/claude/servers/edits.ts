import { isDeepStrictEqual } from 'node:util';
import { removeJson, setJson } from '../../../formats/json-edit.ts';
import { parseJsonObject } from '../../../formats/json.ts';
import { jsonSyntax } from '../../../formats/text-syntax.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import { setCommand } from '../../shared/servers/server-command.ts';
import type { ServerEdit, ServerEntry } from '../../contract/servers.ts';
import { projectKey } from './config.ts';

/** Where a server stands in `.claude.json`. */
const pathOf = ({ name, owner }: Pick<ServerEntry, 'name' | 'owner'>): string[] =>
  owner === undefined ? ['mcpServers', name] : ['projects', owner, 'mcpServers', name];

const withCommand = ({ stored }: ServerEntry, [command, ...args]: string[]): object => ({
  ...stored,
  command,
  args,
});

export const mirrors = (override: ServerEntry, shared: ServerEntry): boolean =>
  isDeepStrictEqual(override.stored, withCommand(shared, override.words ?? []));

/** Removes a server, and with it a project entry that was made only to hold it. */
function removeServer(original: string, file: string, server: ServerEntry): string {
  const text = removeJson(original, pathOf(server));
  const projects = recordField(parseJsonObject(text, file).projects);
  const key = server.owner ?? '';
  if (!isDeepStrictEqual(projects[key], { mcpServers: {} })) return text;
  return removeJson(text, Object.keys(projects).length === 1 ? ['projects'] : ['projects', key]);
}

export function applyEdit(text: string, file: string, edit: ServerEdit): string {
  if (edit.kind === 'remove') return removeServer(text, file, edit.server);
  if (edit.kind === 'override') {
    const path = pathOf({ name: edit.shared.name, owner: projectKey(edit.cwd) });
    return setJson(text, path, withCommand(edit.shared, edit.words));
  }
  const { server, words: to } = edit;
  return setCommand(text, { file, syntax: jsonSyntax, path: pathOf(server), from: server.words ?? [], to });
}
