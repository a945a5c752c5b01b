import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { replaceFile } from '../../../system/durable.ts';
import { exists, namesIn, realPath } from '../../../system/files.ts';
import { Refusal } from '../../../system/refusal.ts';
import type { Draft } from '../../../writes/draft.ts';
import { absolutePath, defineWrite } from '../../../writes/write.ts';
import { geminiFolder } from '../home.ts';
import type { PlaceOrder } from '../../contract/relocation.ts';
import { oncePerPlan } from '../../shared/transcripts/session-files.ts';
import { pathField } from '../../shared/transcripts/fields.ts';
import { indexedSlugs, MARKER, markersOf, readMarker, slugsIn } from './store.ts';

/** `before` is the marker's text, if there was one, and `chats` the names of the chats that went with it. */
const schema = v.object({
  file: absolutePath,
  before: v.optional(v.string()),
  owner: absolutePath,
  chats: v.array(v.string()),
});

const chatsBeside = (marker: string): string[] => namesIn(join(dirname(marker), 'chats'));

/** Gives a slug to a folder: a new slug, or that of the folder's old path. */
export const slugMarker = defineWrite('gemini-marker', schema, {
  summary: ({ file, before, owner }) => (before === undefined ? undefined : `point ${file} at ${owner}`),
  paths: ({ file }) => [file],
  // It comes before all else in its slug, and goes after it.
  reads: ({ file }) => [dirname(file)],
  *apply({ file, before, owner }) {
    const now = readMarker(file);
    if (now === owner) return;
    if (now !== undefined && now !== before)
      throw new Refusal(
        `Gemini CLI has meanwhile given ${dirname(file)} to ${now}. Undo this carry, and run it again.`,
      );
    yield* replaceFile(file, owner, { mode: 0o644 });
  },
  *undo({ file, before, owner }) {
    if (readMarker(file) !== owner) return;
    if (before !== undefined) yield* replaceFile(file, before);
    // Whatever the client has put there since needs its marker.
    else if (namesIn(dirname(file)).length === 1) rmSync(file);
  },
  laterWork({ file, before, owner, chats }) {
    const isHandedOver = before !== undefined && readMarker(file) === owner;
    const later = isHandedOver ? chatsBeside(file).find((name) => !chats.includes(name)) : undefined;
    return later && join(dirname(file), 'chats', later);
  },
});

/** Which slug each folder of one store has, or will have after the writes so far. */
class SlugPlan {
  readonly #store: string;
  readonly #draft: Draft;
  readonly #indexed: Record<string, unknown>;
  readonly #folders: Map<string, string>;

  constructor(store: string, draft: Draft) {
    [this.#store, this.#draft, this.#indexed] = [store, draft, indexedSlugs(store)];
    this.#folders = new Map(slugsIn(store).map(({ owner, folder }) => [owner, folder]));
  }

  /** As the client finds it: by its index, unless a marker says otherwise, and then by the markers. */
  existing(owner: string): string | undefined {
    const name = this.#indexed[owner];
    const isOwn = (marker: string): boolean => pathField(readMarker(marker)?.trim() ?? owner) === owner;
    const isIndexed =
      typeof name === 'string' && /^[a-z\d-]+$/.test(name) && markersOf(this.#store, name).every(isOwn);
    return isIndexed ? join(this.#store, 'tmp', name) : this.#folders.get(owner);
  }

  #freeFolder(owner: string): string {
    const stem =
      basename(owner)
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '-')
        .replace(/^-|-$/g, '') || 'project';
    const indexed = new Set(Object.values(this.#indexed));
    for (let number = 0; ; number++) {
      const name = number === 0 ? stem : `${stem}-${number}`;
      const isTaken = markersOf(this.#store, name).some((marker) => this.#draft.isTaken(dirname(marker)));
      if (!isTaken && !indexed.has(name)) return join(this.#store, 'tmp', name);
    }
  }

  /** The folder of its slug, which is planned if there is none. */
  ensure(owner: string): string {
    const folder = this.existing(owner) ?? this.#freeFolder(owner);
    const file = join(folder, MARKER);
    this.#folders.set(owner, folder);
    if (!this.#draft.isTaken(file)) {
      this.#draft.ensureFolder(folder);
      this.#draft.add(slugMarker({ file, owner, chats: [] }));
    }
    return folder;
  }

  /** Gives a slug, with all that is in it, to another folder. */
  handOver(folder: string, owner: string): void {
    this.#folders.set(owner, folder);
    for (const file of markersOf(this.#store, basename(folder)).filter(exists))
      this.#draft.add(slugMarker({ file, before: readMarker(file), owner, chats: chatsBeside(file) }));
  }
}

const plansOf = oncePerPlan(() => new Map<string, SlugPlan>());

/** The plan for the store that has this slug, or else for the usual one. */
export function slugPlan(order: PlaceOrder, slugFolder?: string): SlugPlan {
  const store = slugFolder === undefined ? realPath(geminiFolder(order.root)) : dirname(dirname(slugFolder));
  const plan = plansOf(order).get(store) ?? new SlugPlan(store, order.draft);
  plansOf(order).set(store, plan);
  return plan;
}
