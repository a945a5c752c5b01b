// In `.git/hooks`, an existing hook moves to a folder beside it. There it has the same name and depth, and
// links to its old neighbours, so that whatever it works out from its own path still holds.
import { lstatSync, mkdirSync, readlinkSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { exists, namesIn } from '../../system/files.ts';
import { GIT_HOOKS, hasBlock, removeBlock, writeHook } from './block.ts';
import { joinedCall } from './calls.ts';

const KEPT = 'hooks.before-rootbound';

const runKept = (hook: string): string => `# The hook that was here before is in ../${KEPT}, and still runs.
rootbound_kept=\${0%/*}/../${KEPT}
rootbound_name=\${0##*/}
[ -L "$0" ] || rootbound_name=${hook}
if [ -d "$rootbound_kept" ]; then
  for rootbound_file in "\${0%/*}"/* "\${0%/*}"/.[!.]*; do
    rootbound_link=$rootbound_kept/\${rootbound_file##*/}
    case \${rootbound_file##*/} in ${GIT_HOOKS.join(' | ')} | *.sample) continue ;; esac
    if [ ! -e "$rootbound_file" ] || [ -L "$rootbound_link" ] || [ -e "$rootbound_link" ]; then continue; fi
    if [ -L "$rootbound_file" ]; then
      cp -P "$rootbound_file" "$rootbound_link"
    else
      ln -s "../hooks/\${rootbound_file##*/}" "$rootbound_link"
    fi
  done
  [ ! -x "$rootbound_kept/$rootbound_name" ] || "$rootbound_kept/$rootbound_name" "$@" || exit
fi`;

/** Another hook may be a symlink to this one, and must not pass for it. */
const calledAs = (hook: string): string => `{ [ ! -L "$0" ] || [ "\${0##*/}" = ${hook} ]; }`;

const isLink = (file: string): boolean => lstatSync(file).isSymbolicLink();
const isOurs = (file: string): boolean => hasBlock(file) && !isLink(file);

/** Moves a file, and never over another: that one gets a new name, which is returned. */
function moveOver(from: string, to: string): string | undefined {
  const aside = exists(to) ? `${to}.replaced-${Date.now()}` : undefined;
  if (aside) renameSync(to, aside);
  renameSync(from, to);
  return aside;
}

export function joinPlain(commonDir: string): boolean {
  return GIT_HOOKS.map((hook) => {
    const [file, kept] = [join(commonDir, 'hooks', hook), join(commonDir, KEPT, hook)];
    const isInTheWay = exists(file) && !isOurs(file);
    if (isInTheWay) {
      mkdirSync(join(commonDir, KEPT), { recursive: true });
      moveOver(file, kept);
    }
    try {
      return writeHook(
        file,
        exists(kept) ? joinedCall(hook, runKept(hook), calledAs(hook)) : joinedCall(hook),
      );
    } catch (error) {
      if (isInTheWay) renameSync(kept, file);
      throw error;
    }
  }).includes(true);
}

/** Puts back what was there. Returns a warning for each hook that could not have its old name. */
export function leavePlain(commonDir: string): string[] {
  const [hooks, keptFolder] = [join(commonDir, 'hooks'), join(commonDir, KEPT)];
  const ours = GIT_HOOKS.filter((hook) => exists(join(hooks, hook)) && isOurs(join(hooks, hook)));
  for (const hook of ours) removeBlock(join(hooks, hook));
  const warnings = [];
  for (const name of namesIn(keptFolder)) {
    const [file, kept] = [join(hooks, name), join(keptFolder, name)];
    if (
      !GIT_HOOKS.includes(name) &&
      isLink(kept) &&
      (exists(file) || readlinkSync(kept).startsWith('../hooks/'))
    ) {
      rmSync(kept);
      continue;
    }
    mkdirSync(hooks, { recursive: true });
    // A hook that has replaced ours is newer than the kept one, and stays in place.
    const isSuperseded = exists(file) && !ours.includes(name);
    const older = `${file}.before-rootbound`;
    const aside = moveOver(kept, isSuperseded ? older : file);
    const spare = isSuperseded ? older : aside;
    if (spare) warnings.push(`${file} was changed after init. The other version is now ${spare}.`);
  }
  if (exists(keptFolder)) rmdirSync(keptFolder);
  return warnings;
}
