import { mkdirSync } from 'node:fs';
import { gitText } from '../../checkout/git.ts';
import { placeAt } from '../../checkout/git.ts';
import { listCheckouts, type Repository, repositoryState } from '../../checkout/project.ts';
import type { Root } from '../../store/root.ts';
import { withFolderLock } from '../../system/folder-lock.ts';
import { writeIfChanged } from './block.ts';
import { dispatcherFile, dispatcherScript } from './dispatcher.ts';
import { joinHusky } from './husky.ts';
import type { Layout } from './layout.ts';
import { joinPlain } from './plain.ts';
import { type HooksRecord, recordFile, writeRecord } from './record.ts';
import { joinByRedirect, leaveRedirect } from './redirect.ts';

/** Sessions that start at once must not both move the user's hook. */
export function withHooksLocked<T>(commonDir: string, work: () => T): T {
  mkdirSync(repositoryState(commonDir), { recursive: true });
  return withFolderLock(recordFile(commonDir), work);
}

function joinLayout(root: Root, repository: Repository, layout: Layout, only: string[] | undefined): boolean {
  const place = placeAt(root, repository.commonDir);
  if (layout.kind !== 'redirect') leaveRedirect(place);
  switch (layout.kind) {
    case 'plain':
      return joinPlain(repository.commonDir);
    case 'redirect':
      return joinByRedirect(place, layout.folder);
    case 'husky': {
      const all = listCheckouts(repository).map(({ path }) => path);
      const chosen = all.filter((checkout) => layout.pinned || (only?.includes(checkout) ?? true));
      const joined = chosen.map((checkout) => joinHusky(root, checkout, layout.folder, all));
      // Claude Code makes the setting absolute when it adds a worktree. The team's hooks would then fail there for
      // want of dependencies, and no hook would run after a move. 255 means that the config is locked just now.
      if (layout.pinned)
        gitText(place, ['config', '--local', 'core.hooksPath', layout.folder], { accept: [255] });
      return layout.pinned || joined.includes(true);
    }
    case 'manual':
      return false;
  }
}

/** Installs or repairs, in every checkout or `only` in some. Returns whether that changed anything. */
export function joinHooks(
  root: Root,
  repository: Repository,
  layout: Layout,
  record: HooksRecord,
  only?: string[],
): boolean {
  const { commonDir } = repository;
  return withHooksLocked(commonDir, () =>
    [
      writeRecord(commonDir, record),
      writeIfChanged(dispatcherFile(commonDir), dispatcherScript(record.root)),
      joinLayout(root, repository, layout, only),
    ].includes(true),
  );
}
