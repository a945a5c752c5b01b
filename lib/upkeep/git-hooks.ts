import { findProject, type Repository } from '../checkout/project.ts';
import { dispatcherFile } from '../install/git-hooks/folders.ts';
import { findHookProblems } from '../install/git-hooks/problems.ts';
import { type HooksRecord, isNewerRecord, readRecord, recordFile } from '../install/git-hooks/record.ts';
import { isOldLayout } from '../install/git-hooks/migrate-from-0.1.ts';
import { hookLauncherPath, isExecutable } from '../install/launchers.ts';
import { projectSessions } from '../sessions/find.ts';
import { readRegistry } from '../store/registry.ts';
import type { Root } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { exists } from '../system/files.ts';
import { describeError } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import type { Finding, Upkeep } from './types.ts';

const topic = 'git hooks';

const problem = (message: string, next: string): Finding => ({ topic, level: 'problem', message, next });

function examine(root: Root, repository: Repository): Finding[] {
  const { path, commonDir } = repository;
  const next = suggest(root, 'init', '-C', path);
  let record: HooksRecord | undefined;
  try {
    record = readRecord(commonDir);
  } catch (error) {
    if (isNewerRecord(commonDir)) throw error;
    // The record holds nothing that init cannot write again.
    return [
      problem(describeError(error), `${shellCommand(['rm', '-r', '--', recordFile(commonDir)])} && ${next}`),
    ];
  }
  if (!record) {
    const message = `${path} has sessions but no git hooks, so its commits are neither checked nor linked.`;
    return projectSessions(root, repository).length > 0 ? [{ topic, level: 'note', message, next }] : [];
  }
  if (isOldLayout(commonDir)) {
    return [problem(`The git hooks of ${path} call scripts that a sandboxed command can change.`, next)];
  }
  const roots = [root, { ...root, path: record.root }];
  const hasLauncher = roots.some((each) => isExecutable(hookLauncherPath(each)));
  if (!hasLauncher || !roots.some((each) => exists(dispatcherFile(each, commonDir)))) {
    return [problem(`The git hooks of ${path} would not run: a script that they call is missing.`, next)];
  }
  const { layout, problems } = findHookProblems(root, repository);
  const findings = problems.map((each): Finding => ({ topic, ...each }));
  if (findings.some(({ level }) => level === 'problem')) return findings;
  const message =
    layout.kind === 'manual' ? `Called from the hooks in ${layout.folder}.` : `Installed in ${path}.`;
  return [{ topic, level: 'ok', message }, ...findings];
}

export const gitHooksUpkeep: Upkeep = {
  status({ root, project, all }) {
    const others = all ? readRegistry(root).projects.filter(({ path }) => exists(path)) : [];
    const projects = [project, ...others.map(({ path }) => findProject(path))];
    return [...new Map(projects.map((each) => [each.path, each])).values()].flatMap((each): Finding[] => {
      try {
        return each.kind === 'repository' ? examine(root, each) : [];
      } catch (error) {
        return [problem(describeError(error), suggest(root, 'init', '-C', each.path))];
      }
    });
  },
};
