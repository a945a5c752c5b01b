// The servers of a client that has them in the user's files and a project's, with no private scope above those.
import { basename, dirname, join } from 'node:path';
import { findCheckout } from '../../../checkout/checkout.ts';
import { isTracked } from '../../../checkout/tracked.ts';
import { SYNTAXES } from '../../../formats/text-syntax.ts';
import { refuseExternalWrites } from '../../../store/root-mark.ts';
import type { Root } from '../../../store/root.ts';
import { editText } from '../../../system/edit-text.ts';
import { realPath } from '../../../system/files.ts';
import { LIMITS } from '../../../system/limits.ts';
import { readText } from '../../../system/read.ts';
import { recordField, textField } from '../transcripts/fields.ts';
import { commandWords, setCommand } from './server-command.ts';
import { carryServerPaths, serverPaths } from './server-paths.ts';
import type { ServerConfig, ServerEntry, ServerPlaces, ServersPart } from '../../contract/servers.ts';

export interface ServerFiles {
  syntax: keyof typeof SYNTAXES;
  /** The top-level key that holds the servers by name. */
  key: string;
  /** The key of an entry's variables, if not `env`. */
  variablesKey?: string;
  /** Both lists have the file that wins first. */
  userFiles: (root: Root) => string[];
  /** Relative to a folder of the project. */
  projectNames: string[];
  /** Where the client looks for a file of this name, the winning folder first. `upward` runs from the cwd to the checkout's top. */
  projectFolders: (upward: string[], name: string) => string[];
  /** Whether an entry takes its `command` or `args` from a file below, if it has none itself. */
  inherits?: boolean;
  whyPinned?: ServerConfig['whyPinned'];
}

/** An entry with none of these only tunes, or turns off, the server of a file below. */
const DEFINING_KEYS = ['command', 'args', 'url', 'httpUrl'];

function foldersUpward(folder: string, top = findCheckout(folder)?.path ?? folder): string[] {
  return folder === top || basename(folder) === ''
    ? [folder]
    : [folder, ...foldersUpward(dirname(folder), top)];
}

/** A wrapper takes both keys, so half of it would end up in a command that is not its own. */
function whySplit([server, ...below]: ServerEntry[]): string | undefined {
  const other = below.find(({ stored }) =>
    ['command', 'args'].some((key) => key in stored && !(key in (server?.stored ?? {}))),
  );
  return (
    server &&
    other &&
    `"${server.name}" in ${server.file} takes a part of its command from ${other.file}. Give it both "command" and "args" first.`
  );
}

function configOf(root: Root, layout: ServerFiles): ServerConfig {
  const { syntax, key, variablesKey = 'env', projectNames, projectFolders } = layout;
  function serversIn(file: string, isUsers: boolean, mention: string): ServerEntry[] {
    const text = readText(file, LIMITS.dataFile) ?? '';
    if (!text.includes(mention)) return [];
    const entries = Object.entries(recordField(SYNTAXES[syntax].parse(text, file)[key]));
    const scope = isUsers ? 'user' : isTracked(root, file) ? 'project' : 'local';
    return entries.flatMap(([name, value]) => {
      const stored = recordField(value);
      const [owner, folder] = [isUsers ? undefined : file, textField(stored.cwd)];
      const [words, variables] = [commandWords(stored), Object.keys(recordField(stored[variablesKey]))];
      const isDefined = DEFINING_KEYS.some((defining) => defining in stored);
      return isDefined ? [{ name, scope, owner, file, stored, words, variables, folder }] : [];
    });
  }
  const projectFiles = (cwd: string): string[] =>
    projectNames.flatMap((name) =>
      projectFolders(foldersUpward(cwd), name).map((folder) => join(folder, name)),
    );
  function serversOf({ folders, files }: ServerPlaces, mention: string): ServerEntry[] {
    const users = new Set([...layout.userFiles(root), ...files].map(realPath));
    const projects = new Set(folders.flatMap(projectFiles).map(realPath));
    return [
      ...[...projects].filter((file) => !users.has(file)).flatMap((file) => serversIn(file, false, mention)),
      ...[...users].flatMap((file) => serversIn(file, true, mention)),
    ];
  }
  const at = (cwd: string): ServerEntry[] => serversOf({ folders: [cwd], files: [] }, key);
  return {
    at,
    // A file that wraps nothing is not even parsed, so a broken one cannot stop `uninstall`.
    maybeWrapped: (places) => serversOf(places, 'bin/rootbound'),
    whyDeclined(cwd, { name, file, scope }) {
      if (scope !== 'project')
        return layout.inherits ? whySplit(at(cwd).filter((server) => server.name === name)) : undefined;
      return (
        `The server "${name}" is in ${file}, which git tracks, and rootbound changes no tracked file. ` +
        'To wrap it for the whole team, put `rootbound mcp --` before its command there.'
      );
    },
    whyPinned: layout.whyPinned ?? (() => undefined),
    isApproved: () => true,
  };
}

export const serversInFiles = (layout: ServerFiles): Pick<ServersPart, 'read' | 'edit' | 'carry'> => ({
  read: (root) => configOf(root, layout),
  edit(root, plan) {
    let changed = false;
    for (const edit of plan(configOf(root, layout))) {
      if (edit.kind !== 'set-command') continue;
      const { file, name, words: from = [] } = edit.server;
      refuseExternalWrites(root, [file]);
      editText(file, (text) => {
        const edited = setCommand(text, {
          file,
          syntax: SYNTAXES[layout.syntax],
          path: [layout.key, name],
          from,
          to: edit.words,
        });
        changed ||= edited !== text;
        return edited;
      });
    }
    return changed;
  },
  carry: { plan: (order) => carryServerPaths(order, layout), kinds: [serverPaths] },
});
