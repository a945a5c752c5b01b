// An agent's store can lie in the folder that is carried, as with `CODEX_HOME=$PWD/.codex`.
import { join } from 'node:path';
import { agents } from '../../../agents/index.ts';
import { contains, repath } from '../../../paths/containment.ts';
import { type Shift, shiftOf } from '../../../paths/shift.ts';
import type { Root } from '../../../store/root.ts';
import { packageFolder } from '../../../system/package.ts';
import { Refusal } from '../../../system/refusal.ts';
import { shellCommand, shellWord } from '../../../system/text.ts';
import type { Draft } from '../../../writes/draft.ts';
import type { Tree } from './tree.ts';

type Transfer = Pick<Shift, 'from' | 'to' | 'mode'>;

/** `NAME=value` for each variable that names a store in the folder, with the value that it needs afterwards. */
const newSettings = (root: Root, { from, to }: Transfer): string[] =>
  [{ HOME: root.env.HOME }, ...agents.map(({ sessions }) => sessions.storeVariables?.(root) ?? {})]
    .flatMap((variables) => Object.entries(variables))
    .flatMap(([name, value]) =>
      value && contains(from, value) ? `${name}=${shellWord(repath(value, from, to))}` : [],
    );

/** The system's `mv` or `cp`, and then the carry. The launcher is passed over, since it may go along. */
export function plainTransferCommand(root: Root, transfer: Transfer): string {
  const { from, to, mode } = transfer;
  const program = [process.execPath, join(packageFolder, 'bin', 'rootbound')];
  const [node = '', script = '', store = ''] = [...program, root.path].map((path) => repath(path, from, to));
  const rootbound = (...args: string[]): string =>
    [...newSettings(root, transfer), shellCommand([node, script, ...args, '--root', store])].join(' ');
  return [
    shellCommand([...(mode === 'move' ? ['mv'] : ['cp', '-a']), from, to]),
    ...(store === root.path ? [] : [rootbound('publish')]),
    rootbound('carry', '--from', from, '--apply', '-C', to),
  ].join(' && ');
}

/** Such a store is changed where it is, before it goes along. `first` is the index of the first write to a store. */
export function writeStoresFirst(root: Root, tree: Tree, draft: Draft, first: number): void {
  const isInside = (path: string): boolean => shiftOf(tree.shifts, path) !== undefined;
  const inside = tree.pending ? draft.writes.slice(first).filter(({ paths }) => paths.some(isInside)) : [];
  const [[shift], path] = [tree.shifts, inside[0]?.paths.find(isInside)];
  if (!shift || path === undefined) return;
  if (shift.mode !== 'move')
    throw new Refusal(
      `Cannot copy ${shift.from}: an agent's store lies in it, with ${path}, and a copy never changes its original. ` +
        'Copy the folder first, and then carry the sessions in its own copy of that store.',
      plainTransferCommand(root, shift),
    );
  const early = new Set(inside);
  const rest = draft.writes.splice(0).filter((write) => !early.has(write));
  for (const write of [...inside, ...rest]) draft.writes.push(write);
  const settings = newSettings(root, shift);
  draft.note(
    `An agent's store lay in ${shift.from}, and has moved with it.${settings.length > 0 ? ` From now on, use ${settings.join(' ')}.` : ''}`,
  );
}
