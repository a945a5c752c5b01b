// A server that the user has unwrapped stays so, until a command wraps it expressly.
import type { ServerEntry } from '../agents/contract/servers.ts';
import { projectStanding } from '../checkout/project-mark.ts';
import { findProject } from '../checkout/project.ts';
import type { Root } from '../store/root.ts';
import { type Choices, readChoices, updateChoices } from './choices.ts';

interface ServerAt extends Pick<ServerEntry, 'name' | 'scope'> {
  agent: string;
  cwd: string;
}

type Choice = Choices['unwrapped'][number];

/** The best comes first: a mark's id follows its repository when that is moved. */
function projectKeys({ scope, cwd }: ServerAt): (string | undefined)[] {
  if (scope === 'user') return [undefined];
  const project = findProject(cwd);
  const standing = projectStanding(project);
  return standing.kind === 'unmarked' ? [project.path] : [standing.mark.id, project.path];
}

const isAbout = (server: ServerAt, { agent, name, project }: Choice): boolean =>
  agent === server.agent && name === server.name && projectKeys(server).includes(project);

export const isUnwrappedByUser = (root: Root, server: ServerAt): boolean =>
  readChoices(root).unwrapped.some((choice) => isAbout(server, choice));

export function setUnwrappedByUser(root: Root, server: ServerAt, isUnwrapped: boolean): void {
  const own = isUnwrapped
    ? [{ agent: server.agent, name: server.name, project: projectKeys(server)[0] }]
    : [];
  updateChoices(root, ({ unwrapped }) => ({
    unwrapped: [...unwrapped.filter((choice) => !isAbout(server, choice)), ...own],
  }));
}
