// A moved folder keeps its slug, and only the markers change. In every other case files go to another slug.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { withOpenFile } from '../../../formats/json-lines.ts';
import { type Shift, shiftedCwd, shiftOf } from '../../../paths/shift.ts';
import { exists, isFolder, namesIn } from '../../../system/files.ts';
import { sameContent } from '../../../system/tree.ts';
import { appendLines } from '../../../writes/append.ts';
import type { CarriedSession, CarryOrder } from '../../contract/sessions.ts';
import { chatCopy } from './chat-copy.ts';
import { linesAfterMove, outputsIn } from './chat-paths.ts';
import { isOneObject } from './chat.ts';
import { SlugPlan } from './marker.ts';
import { sessionsOf } from './scan.ts';
import { belongingsOf, geminiStores, MARKER, type Slug, slugFolderOf, slugsIn } from './store.ts';
import { carryGeminiTrust, renameIndexedSlugs } from './trust.ts';

type Chat = CarryOrder['sessions'][number];

/** One slug, and what is to become of it. */
interface SlugCarry {
  order: CarryOrder;
  plan: SlugPlan;
  slug: Slug;
  shift: Shift;
  cwd: string;
  chats: Chat[];
}

/** Plans the lines that mend the paths in a chat, which by then has moved to `to`. */
function repathChat({ shifts, draft }: CarryOrder, { id, transcript }: Chat, to: string): void {
  if (isOneObject(transcript)) return;
  withOpenFile(transcript, (file) => {
    const lines = linesAfterMove(file, { shifts, outputs: outputsIn(slugFolderOf(to), id) });
    if (lines.length > 0) draft.add(appendLines(file, to, lines));
  });
}

/** Takes what is at a path in the slug to the other slug. What is there already stays. */
function transferEntry(work: SlugCarry, name: string): void {
  const {
    order: { draft },
    plan,
    slug,
    shift,
    cwd,
  } = work;
  const from = join(slug.folder, name);
  if (!exists(from) || (isFolder(from) && namesIn(from).length === 0)) return;
  const to = join(plan.ensure(cwd), name);
  if (!draft.isTaken(to)) return draft.transfer(from, to, shift.mode !== 'move');
  if (isFolder(from)) for (const child of namesIn(from)) transferEntry(work, join(name, child));
  else if (shift.mode === 'move' && !sameContent(from, to))
    draft.note(`Left in place: ${from}. ${to} exists already.`);
}

function transferChat(work: SlugCarry, chat: Chat): CarriedSession[] {
  const { order, plan, shift, cwd } = work;
  const { draft, shifts } = order;
  const from = chat.transcript;
  const to = join(plan.ensure(cwd), 'chats', basename(from));
  if (draft.isTaken(to)) {
    if (shift.mode === 'move') draft.note(`Left in place: ${from}. ${to} exists already.`);
    return [];
  }
  if (shift.mode === 'move') {
    draft.transfer(from, to, false);
    repathChat(order, chat, to);
  } else {
    draft.ensureFolder(dirname(to));
    const repathing = { shifts, outputs: outputsIn(slugFolderOf(to), chat.id) };
    draft.add(chatCopy({ from, to, size: statSync(from).size, repathing }));
  }
  return [{ before: chat, id: chat.id, transcript: to, cwd }];
}

/** Checkpoints restore from a git store in `history` that stays with the slug. The rest are those of sessions. */
const NOT_THE_PROJECTS = new RegExp(`^(\\${MARKER}|chats|checkpoints|logs|tool-outputs|[\\da-f-]{36})$`);

function transferSlug(work: SlugCarry, isWhole: boolean): CarriedSession[] {
  const carried = work.chats.flatMap((chat) => transferChat(work, chat));
  const own = carried.flatMap(({ id }) => Object.values(belongingsOf(id)));
  // Memory, saved chats and the histories of prompts and commands.
  const shared = isWhole ? namesIn(work.slug.folder).filter((name) => !NOT_THE_PROJECTS.test(name)) : [];
  for (const name of new Set([...own, ...shared])) transferEntry(work, name);
  return carried;
}

function carryStore(order: CarryOrder, store: string): CarriedSession[] {
  const { shifts, draft } = order;
  const plan = new SlugPlan(store, draft);
  const handedOver = new Map<string, string>();
  const carried = slugsIn(store, [...order.folders, ...order.sessions.map(({ cwd }) => cwd)]).flatMap(
    (slug) => {
      const shift = shiftOf(shifts, slug.owner);
      if (!shift) return [];
      const cwd = shiftedCwd(shifts, slug.owner);
      const chats = order.sessions.filter(({ transcript }) => slugFolderOf(transcript) === slug.folder);
      const work = { order, plan, slug, shift, cwd, chats };
      const taken = new Set(chats.map(({ transcript }) => transcript));
      const isWhole =
        !order.onlySessions &&
        sessionsOf(slug).every(
          ({ transcript, unreadable }) => taken.has(transcript) || unreadable !== undefined,
        );
      if (
        !isWhole ||
        shift.mode !== 'move' ||
        shift.removed ||
        slug.isHashed ||
        plan.existing(cwd) !== undefined
      )
        return transferSlug(work, isWhole && (chats.length > 0 || !shift.removed));
      plan.handOver(slug.folder, cwd);
      handedOver.set(slug.owner, cwd);
      for (const chat of chats) repathChat(order, chat, chat.transcript);
      return chats.map((before) => ({ before, id: before.id, transcript: before.transcript, cwd }));
    },
  );
  renameIndexedSlugs(draft, store, handedOver);
  return carried;
}

export function carryGemini(order: CarryOrder): CarriedSession[] {
  if (order.shifts.length === 0) return [];
  const carried = geminiStores(order.root).flatMap((store) => carryStore(order, store));
  carryGeminiTrust(order);
  return carried;
}
