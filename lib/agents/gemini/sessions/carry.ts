// A moved folder keeps its slug, and only the markers change. In every other case files go to another slug.
import { join } from 'node:path';
import { type Shift, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { isFolder, namesIn } from '../../../system/files.ts';
import type { CarryOrder } from '../../contract/sessions.ts';
import { transferInto } from '../../shared/transcripts/session-files.ts';
import { slugPlan } from './marker.ts';
import { sessionsOf } from './scan.ts';
import { geminiStores, MARKER, type Slug, slugsIn } from './store.ts';
import { carryGeminiTrust, renameIndexedSlugs } from './trust.ts';

/** Checkpoints restore from a git store that stays with the slug. The rest go with a session, or as memory. */
const NOT_THE_SLUGS = new RegExp(
  `^(\\${MARKER}|chats|checkpoints|logs|tool-outputs|memory(\\..+)?|[\\da-f-]{36})$`,
);

/** The slugs of a store that a shift takes with all their sessions. */
function wholeSlugs(order: CarryOrder, store: string): (Slug & { shift: Shift; cwd: string })[] {
  const { shifts, folders, sessions } = order;
  if (shifts.length === 0) return [];
  const taken = new Set(sessions.map(({ transcript }) => transcript));
  return slugsIn(store, [...folders, ...sessions.map(({ cwd }) => cwd)]).flatMap((slug) => {
    const shift = shiftOf(shifts, slug.owner);
    const chats = shift ? sessionsOf(slug).filter(({ unreadable }) => unreadable === undefined) : [];
    const isWhole = chats.every(({ transcript }) => taken.has(transcript));
    return shift && isWhole && (chats.length > 0 || !shift.removed)
      ? [{ ...slug, shift, cwd: shiftedCwd(shifts, slug.owner) }]
      : [];
  });
}

export function handOverSlugs(order: CarryOrder): CarryOrder {
  for (const store of geminiStores(order.root)) {
    const handedOver = new Map<string, string>();
    for (const { folder, owner, isHashed, shift, cwd } of wholeSlugs(order, store)) {
      const plan = slugPlan(order, folder);
      // Memory that was set aside here shows that the slug has served another project.
      const isOwn = !isHashed && !namesIn(folder).some((name) => name.startsWith('memory.'));
      if (shift.mode !== 'move' || shift.removed || !isOwn || plan.existing(cwd) !== undefined) continue;
      plan.handOver(folder, cwd);
      handedOver.set(owner, cwd);
    }
    renameIndexedSlugs(order.draft, store, handedOver);
  }
  return order;
}

/** Saved chats, and the histories of prompts and commands. */
export function carryGemini(order: CarryOrder): void {
  for (const { folder, shift, cwd } of geminiStores(order.root).flatMap((store) =>
    wholeSlugs(order, store),
  )) {
    for (const name of namesIn(folder).filter((each) => !NOT_THE_SLUGS.test(each))) {
      const from = join(folder, name);
      if (!isFolder(from) || namesIn(from).length > 0)
        transferInto(
          order.draft,
          from,
          join(slugPlan(order, folder).ensure(cwd), name),
          shift.mode !== 'move',
        );
    }
  }
  carryGeminiTrust(order);
}
