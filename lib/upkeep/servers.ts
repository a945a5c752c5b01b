import type { ServerConfig, ServersPart } from '../agents/servers.ts';
import { isWrapped, type Server, serverParts, withWrapper } from '../install/servers.ts';
import { hasOtherLauncher, isCurrentOverride } from '../install/wrap.ts';
import type { Root } from '../store/root.ts';
import { launcherPath, suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { showingBadFiles } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

const topic = 'servers';

function brokenLauncher(root: Root, server: Server): Finding | undefined {
  const program = server.words?.[0];
  const isGone = program === launcherPath(root) && !exists(program);
  if (server.scope === 'project' || !(isGone || hasOtherLauncher(root, server))) return undefined;
  const message = `${server.name} is wrapped with ${program}, which is ${isGone ? 'gone' : "not this root's"}.`;
  return { topic, level: 'problem', message, next: suggest(root, 'init') };
}

function describe(
  { root, cwd }: StatusRequest,
  part: ServersPart,
  config: ServerConfig,
  server: Server,
  hidden: Server | undefined,
): Finding {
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
  if (isCurrentOverride(root, part, server, hidden, wrapper.flags)) {
    return { topic, level: 'ok', message: `${name} is wrapped (local override).` };
  }
  const message = `${name} has changed in ${hidden.owner} since it was wrapped.`;
  const canWrap = hidden.words !== undefined && config.whyDeclined(cwd, hidden) === undefined;
  return { topic, level: 'problem', message, next: fix(canWrap ? 'wrap' : 'unwrap') };
}

const isOwnServer = ({ words = [] }: Server): boolean =>
  words.some((word, index) => /(^|\/)rootbound$/.test(word) && words[index + 1] === 'serve');

function clientFindings(request: StatusRequest, part: ServersPart): Finding[] {
  const { root, cwd, all } = request;
  const config = part.read(root);
  const servers = config.at(cwd).map(withWrapper);
  const here = [...new Set(servers.map(({ name }) => name))].flatMap((name) => {
    const [server, hidden] = servers.filter((other) => other.name === name);
    if (!server?.words || isOwnServer(server)) return [];
    return [brokenLauncher(root, server) ?? describe(request, part, config, server, hidden)];
  });
  const elsewhere = (all ? config.editable().map(withWrapper) : [])
    .filter((server) => isWrapped(server) && !servers.some(({ owner }) => owner === server.owner))
    .map((server): Finding => {
      const message = `${server.name} is wrapped in ${server.owner}.`;
      return brokenLauncher(root, server) ?? { topic, level: 'ok', message };
    });
  return [...here, ...elsewhere];
}

export const serversUpkeep: Upkeep = {
  status: showingBadFiles((request) => {
    const findings = serverParts().flatMap((part) => clientFindings(request, part));
    return findings.length > 0
      ? findings
      : [{ topic, level: 'ok', message: 'No stdio server to wrap here.' }];
  }),
};
