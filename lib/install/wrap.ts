import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { editClaudeState, readClaudeState } from '../agents/claude/state-file.ts';
import { setJson } from '../formats/json-edit.ts';
import { isRecord, readJsonObject } from '../formats/json.ts';
import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { LIMITS } from '../system/limits.ts';
import { Refusal } from '../system/refusal.ts';
import { installProgram } from './program.ts';
import { editWrapped, pathOf, setWords } from './server-edits.ts';
import { projectKey, type Server, serversNamed } from './servers.ts';
import { settingsFile } from './settings.ts';
import { wrapperWords } from './wrapper.ts';

export interface WrapRequest {
  cwd: string;
  name: string;
  /** For the proxy. With none, a server that is wrapped keeps those it has. */
  flags: string[];
}

export interface WrapResult {
  name: string;
  /** Where the server itself is configured. */
  scope: Server['scope'];
  command: string[];
  changed: boolean;
}

/** The entry of a local override: the shared one, behind the proxy. */
export function overrideEntry(root: Root, shared: Server, flags: string[]): Record<string, unknown> {
  const server = shared.wrapper?.server ?? shared.words ?? [];
  const [command, ...args] = wrapperWords(root, { flags, override: true, server });
  return { ...shared.entry, command, args };
}

/** A local server needs no approval, so an override would start a shared one that the user has turned down. */
function refuseDeclined(root: Root, state: Record<string, unknown>, cwd: string, shared: Server): void {
  const files = [cwd, dirname(shared.owner ?? cwd), projectKey(cwd)].flatMap((folder) =>
    ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name)),
  );
  const holders = [
    isRecord(state.projects) && state.projects[projectKey(cwd)],
    ...[settingsFile(root), ...files].map((file) => readJsonObject(file, LIMITS.configFile)),
  ];
  if (
    holders.filter(isRecord).some((holder) => [holder.disabledMcpjsonServers].flat().includes(shared.name))
  ) {
    throw new Refusal(
      `The server "${shared.name}" of ${shared.owner} is listed in "disabledMcpjsonServers", ` +
        'and wrapping would turn it on. Approve it in Claude Code first.',
    );
  }
}

function planWrap(
  root: Root,
  state: Record<string, unknown>,
  { cwd, name, flags: given }: WrapRequest,
): Omit<WrapResult, 'changed'> & { edit: (text: string) => string } {
  const [first, second] = serversNamed(state, cwd, name);
  const source = first.wrapper?.override && second?.scope === 'project' ? second : first;
  const command = source.wrapper?.server ?? source.words;
  if (!command) {
    throw new Refusal(`The server "${name}" is not started by a command. Only stdio servers can be wrapped.`);
  }
  const flags = given.length > 0 ? given : (first.wrapper?.flags ?? []);
  const plan = { name, scope: source.scope, command };
  if (source.scope !== 'project') {
    const words = wrapperWords(root, { flags, override: source.wrapper?.override ?? false, server: command });
    return { ...plan, edit: (text) => setWords(text, source, words) };
  }
  refuseDeclined(root, state, cwd, source);
  const entry = overrideEntry(root, source, flags);
  const path = pathOf({ name, owner: projectKey(cwd) });
  return {
    ...plan,
    edit: (text) => (isDeepStrictEqual(first.entry, entry) ? text : setJson(text, path, entry)),
  };
}

/** Puts a server behind the proxy. Done again, it takes new flags, and what has changed in `.mcp.json`. */
export function wrapServer(root: Root, request: WrapRequest): WrapResult {
  const { name, scope, command } = planWrap(root, readClaudeState(root), request);
  // With only the plugin there is no launcher yet, and the plugin's own folder changes with each version.
  if (!exists(launcherPath(root))) installProgram(root);
  const changed = editClaudeState(root, (text, state) => planWrap(root, state, request).edit(text));
  return { name, scope, command, changed };
}

/** Whether `wrap` wrote a server's command for another root, as before a move to a new home. */
export const hasOtherLauncher = (root: Root, { words: [command = ''] = [] }: Server): boolean =>
  command.endsWith('/rootbound/bin/rootbound') && command !== launcherPath(root);

/** Points such servers at this root's launcher, and returns their names. */
export const repointWrappers = (root: Root): string[] =>
  editWrapped(
    root,
    (server) => hasOtherLauncher(root, server),
    (text, server) => setWords(text, server, wrapperWords(root, server.wrapper)),
  ).map(({ name }) => name);
