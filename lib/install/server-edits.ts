import { isDeepStrictEqual } from 'node:util';
import { editClaudeState, readClaudeState } from '../agents/claude/state-file.ts';
import { type JsonPath, setJson } from '../formats/json-edit.ts';
import type { Root } from '../store/root.ts';
import { isWrapped, privateServers, type Server, type WrappedServer } from './servers.ts';

/** Where a server stands in `.claude.json`. */
export const pathOf = ({ name, owner }: Pick<Server, 'name' | 'owner'>): JsonPath =>
  owner === undefined ? ['mcpServers', name] : ['projects', owner, 'mcpServers', name];

export function setWords(text: string, server: Server, words: string[]): string {
  if (isDeepStrictEqual(server.words, words)) return text;
  const [command, ...args] = words;
  return setJson(setJson(text, [...pathOf(server), 'command'], command), [...pathOf(server), 'args'], args);
}

/** Edits each wrapped server that `select` takes, and returns them. With none, the file is not even locked. */
export function editWrapped(
  root: Root,
  select: (server: WrappedServer) => boolean,
  edit: (text: string, server: WrappedServer) => string,
): WrappedServer[] {
  const selected = (state: Record<string, unknown>): WrappedServer[] =>
    privateServers(state).filter(isWrapped).filter(select);
  const servers = selected(readClaudeState(root));
  if (servers.length > 0) editClaudeState(root, (text, state) => selected(state).reduce(edit, text));
  return servers;
}
