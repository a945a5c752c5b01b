import type { Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { linkLauncher, ownLink } from './path-link.ts';
import { installProgram } from './program.ts';
import { checkSettings, installHooks, settingsFile } from './settings.ts';

/** One thing that `init` or `uninstall` looked after. */
export interface InstallStep {
  what: string;
  path: string;
  changed: boolean;
}

/** Installs what belongs to the user: the launchers, and the hooks in Claude Code's settings. */
export function installForUser(root: Root, downgrade: boolean): InstallStep[] {
  checkSettings(root);
  const { record, changed } = installProgram(root, downgrade);
  const steps = [
    { what: 'launcher', path: launcherPath(root), changed },
    { what: 'hooks', path: settingsFile(root), changed: installHooks(root, record) },
  ];
  const linked = linkLauncher(root);
  const link = ownLink(root);
  return link === undefined ? steps : [...steps, { what: 'link', path: link, changed: linked }];
}
