import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { gitText, placeAt } from '../../checkout/git.ts';
import { listCheckouts, type Repository, repositoryState } from '../../checkout/project.ts';
import type { Root } from '../../store/root.ts';
import { withFolderLock } from '../../system/folder-lock.ts';
import { shellWord } from '../../system/text.ts';
import { canHoldBlock, GIT_HOOKS, hasBlock, writeIfChanged } from './block.ts';
import { DISPATCHER_BY_GIT } from './calls.ts';
import { dispatcherScript } from './dispatcher.ts';
import { dispatcherFile, ownsHooksFolder, redirectFolder } from './folders.ts';
import { copyHuskyHelper } from './husky-8.ts';
import { joinHusky } from './husky.ts';
import { findLayout, type Layout, ownHooksFolder, worktreeConfig } from './layout.ts';
import { coverWithLefthook } from './lefthook.ts';
import { hooksWithoutLine } from './manual.ts';
import { joinPlain, joinPlainFile, leavePlain } from './plain.ts';
import { type HooksRecord, recordFile, writeRecord } from './record.ts';
import { addInclude, removeInclude, removeRedirectFolder, writeRedirectFolder } from './redirect.ts';
import {
  callsOldDispatcher,
  lostHuskyHooks,
  oldHookFiles,
  removeOldDispatcher,
  removeOldRedirect,
  restoreMovedHooks,
} from './migrate-from-0.1.ts';

/** Sessions that start at once must not both rewrite the user's hook. */
export function withHooksLocked<T>(commonDir: string, work: () => T): T {
  mkdirSync(repositoryState(commonDir), { recursive: true });
  return withFolderLock(recordFile(commonDir), work);
}

interface Joining {
  root: Root;
  commonDir: string;
  checkouts: Checkout[];
  /** The paths of all the checkouts, and of those to prepare. */
  all: string[];
  chosen: string[];
  notes: string[];
}

function joinHuskyLayout(joining: Joining, layout: Extract<Layout, { kind: 'husky' }>): boolean {
  const { root, commonDir, all, chosen } = joining;
  const { generated, folder } = layout;
  // An absolute setting is what runs the main checkout's hooks in Claude Code's worktrees, so it stays absolute.
  const mustPin = layout.stale || all.some((checkout) => lostHuskyHooks(checkout, generated));
  // 255 means that the config is locked just now.
  if (mustPin)
    gitText(placeAt(root, commonDir), ['config', '--local', 'core.hooksPath', folder], { accept: [255] });
  const dispatcher = ownsHooksFolder(commonDir)
    ? DISPATCHER_BY_GIT
    : shellWord(dispatcherFile(root, commonDir));
  const isDue = (checkout: string): boolean =>
    chosen.includes(checkout) ||
    join(checkout, generated) === folder ||
    callsOldDispatcher(join(checkout, generated, 'pre-commit'));
  const joined = all.filter(isDue).map((checkout) => joinHusky(checkout, generated, all, dispatcher));
  return mustPin || joined.includes(true);
}

function joinLayout(joining: Joining, layout: Layout): boolean {
  const { commonDir, all, chosen } = joining;
  switch (layout.kind) {
    case 'plain':
      return joinPlain(commonDir);
    case 'redirect':
      return [
        leavePlain(commonDir),
        ...chosen.map((each) => copyHuskyHelper(each, layout.setting, all)),
      ].includes(true);
    case 'husky':
      return joinHuskyLayout(joining, layout);
    case 'manual': {
      const covered = chosen.map((checkout) => coverWithLefthook(layout, checkout, all));
      // pre-commit goes on running the hooks that were there before it, so with the lines each would run twice.
      const hasLines = all.every((checkout) => hooksWithoutLine(layout, checkout).length === 0);
      return (hasLines && leavePlain(commonDir)) || covered.includes(true);
    }
  }
}

/** Redirects the repository if its layout asks for that, and each checkout that has a hooks folder of its own. */
function updateRedirects({ root, commonDir, checkouts, all, notes }: Joining, layout: Layout): boolean {
  const place = placeAt(root, commonDir);
  const folder = redirectFolder(root, commonDir);
  const isJoined = (own: string): boolean => GIT_HOOKS.every((hook) => hasBlock(join(own, hook)));
  const usersFolders = new Map<string, string[]>([
    [
      join(commonDir, 'config'),
      layout.kind === 'redirect' ? [layout.folder, ...all.map((top) => resolve(top, layout.setting))] : [],
    ],
    ...checkouts.map((checkout): [string, string[]] => {
      const own = ownHooksFolder(root, checkout);
      return [worktreeConfig(checkout), own === undefined || isJoined(own) ? [] : [own]];
    }),
  ]);
  const redirected = [...new Set([...usersFolders.values()].flat())];
  removeOldRedirect(commonDir, folder);
  const changes = [redirected.length > 0 && writeRedirectFolder(folder, redirected)];
  for (const [config, folders] of usersFolders) {
    changes.push(folders.length > 0 ? addInclude(place, config, folder) : removeInclude(place, config));
  }
  if (redirected.length === 0) notes.push(...removeRedirectFolder(folder, layout.folder));
  return changes.includes(true);
}

/** Installs, upgrades or repairs, in every checkout or `only` in some. */
export function joinHooks(
  root: Root,
  repository: Repository,
  record: HooksRecord,
  only?: string[],
): { layout: Layout; changed: boolean; notes: string[] } {
  const { commonDir } = repository;
  return withHooksLocked(commonDir, () => {
    const changes = [
      writeIfChanged(dispatcherFile(root, commonDir), dispatcherScript(record.root)),
      writeRecord(commonDir, record),
    ];
    const upgraded = oldHookFiles(commonDir);
    const notes = restoreMovedHooks(commonDir);
    const layout = findLayout(root, repository);
    // A hook manager that came after them may be running these, until it is given lines of its own.
    if (layout.kind === 'manual') upgraded.filter(canHoldBlock).forEach(joinPlainFile);
    const checkouts = listCheckouts(repository);
    const all = checkouts.map(({ path }) => path);
    const joining = {
      root,
      commonDir,
      checkouts,
      all,
      chosen: all.filter((path) => only?.includes(path) ?? true),
      notes,
    };
    changes.push(
      joinLayout(joining, layout),
      updateRedirects(joining, layout),
      removeOldDispatcher(commonDir),
    );
    return { layout, changed: changes.includes(true), notes };
  });
}
