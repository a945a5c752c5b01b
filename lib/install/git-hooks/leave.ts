import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { placeAt } from '../../checkout/git.ts';
import { listCheckouts, type Repository } from '../../checkout/project.ts';
import type { Root } from '../../store/root.ts';
import { removeBlock } from './block.ts';
import { redirectFolder, scriptsFolder, scriptsInRoot } from './folders.ts';
import { removeHuskyHelper } from './husky-8.ts';
import { leaveHusky, sharedFiles } from './husky.ts';
import { withHooksLocked } from './join.ts';
import { findLayout, HUSKY_FOLDER, worktreeConfig } from './layout.ts';
import { leaveLefthook } from './lefthook.ts';
import { leavePlain } from './plain.ts';
import { type HooksRecord, recordFile } from './record.ts';
import { removeInclude, removeRedirectFolder } from './redirect.ts';
import { removeOldDispatcher, removeOldRedirect, restoreMovedHooks } from './migrate-from-0.1.ts';

/** Takes the hooks out of a repository, whichever release put them in. Returns notes. */
export function leaveHooks(root: Root, repository: Repository, record: HooksRecord): string[] {
  const { commonDir } = repository;
  const place = placeAt(root, commonDir);
  return withHooksLocked(commonDir, () => {
    const notes = restoreMovedHooks(commonDir);
    const layout = findLayout(root, repository);
    const generated = layout.kind === 'husky' ? layout.generated : HUSKY_FOLDER;
    leavePlain(commonDir);
    removeOldRedirect(commonDir, redirectFolder(root, commonDir));
    removeInclude(place, join(commonDir, 'config'));
    for (const checkout of listCheckouts(repository)) {
      const { path } = checkout;
      removeInclude(place, worktreeConfig(checkout));
      leaveHusky(path, generated);
      removeHuskyHelper(
        path,
        layout.kind === 'redirect' && !layout.setting.startsWith('/')
          ? layout.setting
          : dirname(HUSKY_FOLDER),
      );
      leaveLefthook(path);
      const files = record.shared ? sharedFiles(path, generated) : [];
      if (files.map(([, file]) => removeBlock(file)).includes(true)) {
        notes.push(
          `Tracked files in ${join(path, dirname(generated))} have changed. Commit or restore them.`,
        );
      }
    }
    notes.push(...removeRedirectFolder(redirectFolder(root, commonDir), layout.folder));
    removeOldDispatcher(commonDir);
    for (const folder of [scriptsFolder(root, commonDir), scriptsInRoot(root, commonDir)]) {
      rmSync(folder, { recursive: true, force: true });
    }
    rmSync(recordFile(commonDir));
    return notes;
  });
}
