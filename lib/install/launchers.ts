// Two shell scripts at paths that never change. Each finds the runtime beside itself and becomes Node by `exec`,
// so a server's parent is still the client. Neither starts another process while the recorded Node is there.
import { chmodSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { HOOK_SCRIPTS } from '../agents/contract/events.ts';
import { hookCodecs } from '../agents/hook-codecs.ts';
import { type Root, statePath } from '../store/root.ts';
import { launcherPath } from '../store/suggest.ts';
import { makePrivateFolder, writeDurable } from '../system/durable.ts';
import { LIMITS } from '../system/limits.ts';
import { readBytes } from '../system/read.ts';
import { shellWord } from '../system/text.ts';
import type { InstallRecord } from './record.ts';

type Target = Pick<InstallRecord, 'runtime' | 'node'>;

/** Runs a script of hooks/ by name, as in `hook pre-commit`. */
export const hookLauncherPath = (root: Root): string => statePath(root, 'bin', 'hook');

/** PATH first. Cron and desktop apps have a bare one, so the places of the usual installers follow. */
const NODE_PLACES = [
  '"$(command -v node)"',
  '/opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node',
  '/opt/homebrew/opt/node@*/bin/node /usr/local/opt/node@*/bin/node',
  '"${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node',
  '"$HOME"/.volta/tools/image/node/*/bin/node',
  '"$HOME"/.asdf/installs/nodejs/*/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node',
  '"$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
  '"$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node',
];

const NO_NODE = 'Node 20.19 or later was not found. Install it, or put it on PATH.';
const NO_RUNTIME = 'its installed copy is incomplete. Run init again from the package.';

const script = (fail: string, findEntry: string, { node }: Target, beforeStart = ''): string => `#!/bin/sh
# Written by \`rootbound init\`, which replaces any change.
fail() {
${fail}
}
${findEntry}
[ -f "$rootbound_entry" ] || fail '${NO_RUNTIME}'
rootbound_start() {
  rootbound_node=${shellWord(node)}
  [ -x "$rootbound_node" ] && exec "$rootbound_node" "$rootbound_entry" "$@"
  for rootbound_node in ${NODE_PLACES.join(' \\\n    ')}; do
    [ -x "$rootbound_node" ] || continue
    case $("$rootbound_node" --version 2>/dev/null </dev/null) in
      v20.19.* | v20.[2-9][0-9].* | v2[1-9].* | v[3-9][0-9].*) exec "$rootbound_node" "$rootbound_entry" "$@" ;;
    esac
  done
  fail '${NO_NODE}'
}
${beforeStart}rootbound_start "$@"
`;

/** A server's NODE_OPTIONS may suit only its own Node, or open a port. They pass the proxy under this name. */
export const SERVER_NODE_OPTIONS = 'ROOTBOUND_SERVER_NODE_OPTIONS';

const SET_OPTIONS_ASIDE = `if [ "\${1-}" = mcp ] && [ -n "\${NODE_OPTIONS-}" ]; then
  export ${SERVER_NODE_OPTIONS}="$NODE_OPTIONS"
  unset NODE_OPTIONS
fi
`;

const commandLauncher = (target: Target): string =>
  script(
    `  echo "rootbound: $1" >&2
  exit 1`,
    `rootbound_entry=\${0%/bin/rootbound}/runtime/${target.runtime}/bin/rootbound
if [ ! -f "$rootbound_entry" ]; then
  rootbound_entry=$(readlink -f -- "$0")
  rootbound_entry=\${rootbound_entry%/bin/rootbound}/runtime/${target.runtime}/bin/rootbound
fi`,
    target,
    SET_OPTIONS_ASIDE,
  );

const skippedAnswer = (): string =>
  JSON.stringify(hookCodecs[0].answer({ notice: 'rootbound was skipped: %s' }, {}));

/** Sourced, which saves starting another shell. */
const GATE = `if [ "\${1-}" = --gate ] && [ -s "\${rootbound_entry%/*}/gate.sh" ]; then
  set -- "$rootbound_hook" rootbound_start
  . "\${rootbound_entry%/*}/gate.sh"
  exit
fi
`;

// It exits with 0, since any other status would stop a commit. The client then shows only what is on stdout.
const hookLauncher = (target: Target): string =>
  script(
    `  case $rootbound_hook in
    ${HOOK_SCRIPTS.join(' | ')})
      printf '${skippedAnswer()}\\n' "$1" ;;
    *) echo "rootbound was skipped: $1" >&2 ;;
  esac
  exit 0`,
    `rootbound_hook=$1
shift
rootbound_entry=\${0%/bin/hook}/runtime/${target.runtime}/dist/hooks/$rootbound_hook.cjs`,
    target,
    GATE,
  );

export const launcherFiles = (root: Root): string[] => [launcherPath(root), hookLauncherPath(root)];

export const isExecutable = (file: string): boolean =>
  ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o100) !== 0;

const holdsScript = (file: string, text: string): boolean =>
  isExecutable(file) && readBytes(file, LIMITS.configFile)?.toString() === text;

export const hasLaunchers = (root: Root, target: Target): boolean =>
  holdsScript(launcherPath(root), commandLauncher(target)) &&
  holdsScript(hookLauncherPath(root), hookLauncher(target));

function writeScript(file: string, text: string): boolean {
  if (holdsScript(file, text)) return false;
  makePrivateFolder(dirname(file));
  writeDurable(file, text, { mode: 0o700 });
  chmodSync(file, 0o700);
  return true;
}

/** Returns whether that changed anything. */
export const writeLaunchers = (root: Root, target: Target): boolean =>
  [
    writeScript(launcherPath(root), commandLauncher(target)),
    writeScript(hookLauncherPath(root), hookLauncher(target)),
  ].includes(true);
