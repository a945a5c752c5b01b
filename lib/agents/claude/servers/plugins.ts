// The servers that enabled plugins bring. The client calls each `plugin:PLUGIN:SERVER`.
import { basename, join, resolve } from 'node:path';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { recordField, textField } from '../../shared/transcripts/fields.ts';
import type { ServerEntry, ServersPart } from '../../contract/servers.ts';
import { projectSettingsFiles, settingsFile } from '../settings.ts';
import { entriesOf, readLoosely } from './entries.ts';

export function serversOfPlugin(folder: string, fallbackName = basename(folder)): ServerEntry[] {
  const manifest = join(folder, '.claude-plugin', 'plugin.json');
  const { name, mcpServers } = readLoosely(manifest);
  const plugin = textField(name) ?? fallbackName;
  // The manifest has the servers themselves, the name of a file, or a list of either.
  return [mcpServers, '.mcp.json'].flat().flatMap((source) => {
    const file = typeof source === 'string' ? resolve(folder, source) : manifest;
    const holder =
      typeof source === 'string' && file.endsWith('.json') ? readLoosely(file) : recordField(source);
    return entriesOf(holder.mcpServers ?? holder, { scope: 'plugin', owner: folder, file }).map((server) => ({
      ...server,
      name: `plugin:${plugin}:${server.name}`,
    }));
  });
}

/** `folders` are those whose settings count, the winning one first. */
export function pluginServers(root: Root, folders: string[]): ServerEntry[] {
  const { plugins } = readLoosely(join(claudeFolder(root), 'plugins', 'installed_plugins.json'));
  const installed = Object.entries(recordField(plugins));
  if (installed.length === 0) return [];
  const switches = [...folders.flatMap(projectSettingsFiles), settingsFile(root)].map((file) =>
    recordField(readLoosely(file).enabledPlugins),
  );
  return installed.flatMap(([id, installs]) => {
    const isEnabled = switches.find((enabled) => id in enabled)?.[id];
    const folder = [installs]
      .flat()
      .map(recordField)
      .find(
        ({ projectPath }) => typeof projectPath !== 'string' || folders.includes(projectPath),
      )?.installPath;
    return isEnabled && typeof folder === 'string' ? serversOfPlugin(folder, id.replace(/@[^@]*$/, '')) : [];
  });
}

export const replacePlugin: NonNullable<ServersPart['replacePlugin']> = (server, [command, ...args]) => {
  const { name, stored, owner = '' } = server;
  const entry = JSON.stringify({ ...stored, command, args }, (_, value: unknown) =>
    typeof value === 'string' ? value.split('${CLAUDE_PLUGIN_ROOT}').join(owner) : value,
  );
  return {
    advice:
      "Add a wrapped copy of your own, and turn the plugin's off in /mcp. The copy does not follow the plugin's updates.",
    next: [
      'claude',
      'mcp',
      'add-json',
      name
        .split(':')
        .slice(1)
        .join('-')
        .replace(/[^\w-]/g, '-'),
      entry,
    ],
  };
};
