import { join, resolve } from 'node:path';
import { gitText } from '../checkout/git.ts';
import { placeAt } from '../checkout/git.ts';
import { findProject, listCheckouts, type Repository } from '../checkout/project.ts';
import { GIT_HOOKS, hasBlock } from '../install/git-hooks/block.ts';
import { dispatcherFile } from '../install/git-hooks/dispatcher.ts';
import { findLayout } from '../install/git-hooks/layout.ts';
import { areLinesAdded } from '../install/git-hooks/manual.ts';
import { readRecord } from '../install/git-hooks/record.ts';
import { hookLauncherPath, isExecutable } from '../install/launchers.ts';
import { projectSessions } from '../sessions/find.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { describeError } from '../system/refusal.ts';
import type { Finding, Upkeep } from './types.ts';

const topic = 'git hooks';

/** Asks git itself where it would look, since any config file can have a say. */
function wouldRun(root: Root, checkout: string): boolean {
  const folder = resolve(checkout, gitText(placeAt(root, checkout), ['rev-parse', '--git-path', 'hooks']));
  // husky's generated hooks call the tracked ones, a folder further up.
  const isShared = (hook: string): boolean => exists(join(folder, 'h')) && hasBlock(join(folder, '..', hook));
  return GIT_HOOKS.every(
    (hook) => isExecutable(join(folder, hook)) && (hasBlock(join(folder, hook)) || isShared(hook)),
  );
}

function examine(root: Root, repository: Repository): Finding[] {
  const { path, commonDir } = repository;
  const next = suggest(root, 'init', '-C', path);
  const problem = (message: string): Finding => ({ topic, level: 'problem', message, next });
  const record = readRecord(commonDir);
  if (!record) {
    const message = `${path} has sessions but no git hooks, so its commits are neither checked nor linked.`;
    return projectSessions(root, repository).length > 0 ? [{ topic, level: 'note', message, next }] : [];
  }
  const hasLauncher = [root.path, record.root].some((folder) =>
    isExecutable(hookLauncherPath({ ...root, path: folder })),
  );
  if (!hasLauncher || !exists(dispatcherFile(commonDir))) {
    return [problem(`The git hooks of ${path} would not run: a script that they call is missing.`)];
  }
  const layout = findLayout(root, repository);
  if (layout.kind === 'manual') {
    return areLinesAdded(layout, path)
      ? [{ topic, level: 'ok', message: `Called from the hooks in ${layout.folder}.` }]
      : [problem(`The git hooks in ${layout.folder} do not call rootbound. init prints the lines to add.`)];
  }
  const idle = listCheckouts(repository).filter((checkout) => !wouldRun(root, checkout.path));
  return idle.length > 0
    ? idle.map((checkout) => problem(`The git hooks would not run in ${checkout.path}.`))
    : [{ topic, level: 'ok', message: `Installed in ${path}.` }];
}

export const gitHooksUpkeep: Upkeep = {
  status({ root, project, all }) {
    const others = all ? readRegistry(root).projects.filter(({ path }) => exists(path)) : [];
    const projects = [project, ...others.map(({ path }) => findProject(path))];
    return [...new Map(projects.map((each) => [each.path, each])).values()].flatMap((each): Finding[] => {
      try {
        return each.kind === 'repository' ? examine(root, each) : [];
      } catch (error) {
        return [{ topic, level: 'problem', message: describeError(error) }];
      }
    });
  },
};
