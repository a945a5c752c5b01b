import { isDeepStrictEqual } from 'node:util';
import { readClaudeState } from '../agents/claude/state-file.ts';
import { isWrapped, privateServers, projectKey, type Server, serversAt } from '../install/servers.ts';
import { hasOtherLauncher, overrideEntry } from '../install/wrap.ts';
import type { Root } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'servers';

function brokenLauncher(root: Root, server: Server): Finding | undefined {
  const program = server.words?.[0];
  const isGone = program === launcherPath(root) && !exists(program);
  if (server.scope === 'project' || !(isGone || hasOtherLauncher(root, server))) return undefined;
  const message = `${server.name} is wrapped with ${program}, which is ${isGone ? 'gone' : "not this root's"}.`;
  return { topic, level: 'problem', message, next: suggest(root, 'init') };
}

function describe({ root, cwd }: StatusRequest, server: Server, hidden: Server | undefined): Finding {
  const { name, wrapper, scope } = server;
  const fix = (verb: string): string => suggest(root, verb, name, '-C', cwd);
  if (!wrapper) return { topic, level: 'note', message: `${name} is not wrapped.`, next: fix('wrap') };
  if (!wrapper.override) return { topic, level: 'ok', message: `${name} is wrapped (${scope} scope).` };
  if (hidden?.scope !== 'project') {
    return {
      topic,
      level: 'note',
      message: `${name} is wrapped, but not in .mcp.json here.`,
      next: fix('unwrap'),
    };
  }
  if (isDeepStrictEqual(server.entry, overrideEntry(root, hidden, wrapper.flags))) {
    return { topic, level: 'ok', message: `${name} is wrapped (local override).` };
  }
  const message = `${name} has changed in ${hidden.owner} since it was wrapped.`;
  return { topic, level: 'problem', message, next: fix('wrap') };
}

const isOwnServer = ({ words = [] }: Server): boolean =>
  words.some((word, index) => /(^|\/)rootbound$/.test(word) && words[index + 1] === 'serve');

export const serversUpkeep: Upkeep = {
  status(request) {
    const { root, cwd, all } = request;
    const state = readClaudeState(root);
    const servers = serversAt(state, cwd);
    const here = [...new Set(servers.map(({ name }) => name))].flatMap((name) => {
      const [server, hidden] = servers.filter((other) => other.name === name);
      if (!server?.words || isOwnServer(server)) return [];
      return [brokenLauncher(root, server) ?? describe(request, server, hidden)];
    });
    const key = projectKey(cwd);
    const elsewhere = (all ? privateServers(state) : [])
      .filter((server) => isWrapped(server) && server.scope === 'local' && server.owner !== key)
      .map((server): Finding => {
        const message = `${server.name} is wrapped in ${server.owner}.`;
        return brokenLauncher(root, server) ?? { topic, level: 'ok', message };
      });
    const findings = [...here, ...elsewhere];
    return findings.length > 0
      ? findings
      : [{ topic, level: 'ok', message: 'No stdio server to wrap here.' }];
  },
};
