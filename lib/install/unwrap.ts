import { isDeepStrictEqual } from 'node:util';
import { claudeStateFile, readClaudeState } from '../agents/claude/state-file.ts';
import { removeJson } from '../formats/json-edit.ts';
import { isRecord, parseJsonObject } from '../formats/json.ts';
import type { Root } from '../store/root.ts';
import { Refusal } from '../system/refusal.ts';
import { editWrapped, pathOf, setWords } from './server-edits.ts';
import { isWrapped, type Server, serversNamed } from './servers.ts';
import type { WrapResult } from './wrap.ts';

/** Removes an override, and with it a project entry that was made only to hold it. */
function removeOverride(root: Root, original: string, server: Server): string {
  const text = removeJson(original, pathOf(server));
  const { projects } = parseJsonObject(text, claudeStateFile(root));
  const key = server.owner ?? '';
  if (!isRecord(projects) || !isDeepStrictEqual(projects[key], { mcpServers: {} })) return text;
  return removeJson(text, Object.keys(projects).length === 1 ? ['projects'] : ['projects', key]);
}

const unwrapWhere = (root: Root, select: (server: Server) => boolean): Server[] =>
  editWrapped(root, select, (text, server) =>
    server.wrapper.override
      ? removeOverride(root, text, server)
      : setWords(text, server, server.wrapper.server),
  );

export function unwrapServer(root: Root, cwd: string, name: string): WrapResult {
  const servers = serversNamed(readClaudeState(root), cwd, name);
  const server = servers.find(isWrapped);
  if (!server) return { name, scope: servers[0].scope, command: servers[0].words ?? [], changed: false };
  if (server.scope === 'project') {
    throw new Refusal(`"${name}" is wrapped in the shared ${server.owner}, which rootbound does not edit.`);
  }
  unwrapWhere(root, (other) => other.name === name && other.owner === server.owner);
  const scope = server.wrapper.override ? 'project' : server.scope;
  return { name, scope, command: server.wrapper.server, changed: true };
}

/** Unwraps the servers of the user and of every project, and returns their names. */
export const unwrapAll = (root: Root): string[] => unwrapWhere(root, () => true).map(({ name }) => name);
