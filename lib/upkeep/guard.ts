// Whatever turns the guard off, or keeps it from telling the checkouts apart.
import { join, resolve } from 'node:path';
import { checkoutAt, isTrue } from '../checkout/checkout.ts';
import { readCoreSetting } from '../checkout/pointers.ts';
import { listCheckouts, type Project } from '../checkout/project.ts';
import { allowanceOf } from '../guard/allowance.ts';
import { SOME_FILE } from '../shell/text.ts';
import { type Config, readConfig } from '../store/config.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { shellCommand } from '../system/text.ts';
import { nextAfter } from './bad-files.ts';
import type { Finding, StatusRequest, Upkeep } from './types.ts';

function allowsEveryFile(root: Root, config: Config, project: Project): boolean {
  const main = checkoutAt(project.path);
  const isAllowed = allowanceOf(root, config);
  return (
    main !== undefined &&
    [SOME_FILE, join(SOME_FILE, SOME_FILE)].every((name) => isAllowed(join(main.path, name), main))
  );
}

/** The user may have chosen it, so it is a note. */
function guardsOff(root: Root, config: Config, project: Project): Finding[] {
  const { editGuard, sources } = config;
  const { mode, shell } = editGuard;
  const off = [
    mode === 'off' && ['mode', 'The guard is off for edits and commands: "editGuard.mode" is "off"'],
    mode !== 'off' && !shell && ['shell', 'The guard is off for commands: "editGuard.shell" is false'],
    mode !== 'off' &&
      allowsEveryFile(root, config, project) && [
        'allow',
        'The guard is off: "editGuard.allow" matches every file',
      ],
  ];
  return off.flatMap((found) => {
    if (!found) return [];
    const file = sources[`editGuard.${found[0]}`] ?? '';
    return {
      topic: 'guard',
      level: 'note',
      message: `${found[1]} in ${file}.`,
      next: shellCommand(['cat', '-n', file]),
    };
  });
}

/** Either setting can get there from a worktree, since all checkouts share that file. */
function misledMain(project: Project): Finding[] {
  if (project.kind !== 'repository') return [];
  const { path, commonDir } = project;
  const checkouts = listCheckouts(project);
  if (checkouts[0]?.kind !== 'main') return [];
  const file = join(commonDir, 'config');
  const problem = (message: string, ...words: string[]): Finding => ({
    topic: 'guard',
    level: 'problem',
    message,
    next: shellCommand(['git', 'config', '--file', file, ...words]),
  });
  const top = realPath(resolve(commonDir, readCoreSetting(commonDir, 'worktree') ?? path));
  return [
    isTrue(readCoreSetting(commonDir, 'bare')) &&
      problem(
        `core.bare is true in ${file}, so git takes the main checkout ${path} for a bare repository.`,
        'core.bare',
        'false',
      ),
    checkouts.some((one) => one.kind === 'linked' && one.path === top) &&
      problem(
        `core.worktree is set in ${file}, so git in the main checkout acts on the files of ${top}.`,
        '--unset',
        'core.worktree',
      ),
  ].filter((finding) => finding !== false);
}

function status({ root, cwd, project }: StatusRequest): Finding[] {
  // Each worktree may have settings of its own.
  const folders = [
    cwd,
    ...(project.kind === 'repository' ? listCheckouts(project).map(({ path }) => path) : []),
  ];
  const findings = folders
    .map((folder) => readConfig(root, folder))
    .flatMap((config) => [
      ...config.warnings.map((message): Finding => ({
        topic: 'config',
        level: 'problem',
        message,
        next: nextAfter(root, new Refusal(message)),
      })),
      ...guardsOff(root, config, project),
    ]);
  return [...new Map(findings.map((finding) => [finding.message, finding])).values(), ...misledMain(project)];
}

export const configUpkeep: Upkeep = { status };
