// Settings can allow or deny a server by its exact command, which a wrapper changes.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { claudeFolder, type Root } from '../../../store/root.ts';
import { parseWrapper } from '../../shared/servers/server-wrapper.ts';
import { recordField } from '../../shared/transcripts/fields.ts';
import { managedSettingsFiles, projectSettingsFiles, settingsFile, settingsIn } from '../settings.ts';

type Stored = ReturnType<typeof settingsIn>;

const commandsUnder = (key: string, stored: Stored): { file: string; words: string[] }[] =>
  stored.flatMap(({ file, settings }) =>
    [settings[key]].flat().flatMap((entry) => {
      const { serverCommand } = recordField(entry);
      return Array.isArray(serverCommand) ? [{ file, words: serverCommand.map(String) }] : [];
    }),
  );

const expanded = ({ env }: Root, words: string[]): string[] =>
  words.map((word) =>
    word.replace(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (whole, name: string, other?: string) => env[name] ?? other ?? whole,
    ),
  );

export function whyPinned(root: Root, folders: string[], command: string[]): string | undefined {
  const managed = settingsIn([...managedSettingsFiles(), join(claudeFolder(root), 'remote-settings.json')]);
  const all = [...managed, ...settingsIn([settingsFile(root), ...folders.flatMap(projectSettingsFiles)])];
  const isThis = (words: string[] = []): boolean =>
    isDeepStrictEqual(expanded(root, words), expanded(root, command));

  const denied = commandsUnder('deniedMcpServers', all).find(({ words }) => isThis(words));
  if (denied) return `"deniedMcpServers" in ${denied.file} names its command, and a wrapper turns it on.`;
  const isManagedOnly = managed.some(({ settings }) => settings.allowManagedMcpServersOnly === true);
  // With one command on the list, a server's name no longer counts.
  const allowed = commandsUnder('allowedMcpServers', isManagedOnly ? managed : all);
  if (!allowed[0] || allowed.some(({ words }) => isThis(parseWrapper(words)?.server))) return undefined;
  return `"allowedMcpServers" in ${allowed[0].file} lists the commands that may run, and a wrapper turns it off.`;
}
