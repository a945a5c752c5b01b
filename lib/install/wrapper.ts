// A wrapped server is its own record: the original command stands after `--`, so unwrapping needs no state.
import { basename } from 'node:path';
import { claudeFolder, type Root } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';

export interface Wrapper {
  /** The proxy's own options, such as `--keep PATH`. */
  flags: string[];
  /** Whether the entry exists only to hide a server of a shared `.mcp.json`. */
  override: boolean;
  /** The server's command and arguments. */
  server: string[];
}

/** Takes apart `rootbound mcp ... -- COMMAND...`, also one written by hand. */
export function parseWrapper(words: string[]): Wrapper | undefined {
  const start = words.findIndex(
    (word, index) => basename(word) === 'rootbound' && words[index + 1] === 'mcp',
  );
  const end = words.indexOf('--', start);
  if (start === -1 || end === -1 || end === words.length - 1) return undefined;
  const own = words.slice(start + 2, end);
  return {
    flags: own.filter((word, index) => !/^--(override$|root(=|$))/.test(word) && own[index - 1] !== '--root'),
    override: own.includes('--override'),
    server: words.slice(end + 1),
  };
}

export const wrapperWords = (root: Root, { flags, override, server }: Wrapper): string[] => [
  launcherPath(root),
  'mcp',
  ...(claudeFolder(root) === root.path ? [] : ['--root', root.path]),
  ...(override ? ['--override'] : []),
  ...flags,
  '--',
  ...server,
];
