// Writes a save point as its difference from the one before, so that what has not changed takes no room.
import { extname, join } from 'node:path';
import { readingAt } from '../../checkout/git.ts';
import type { CheckoutRow } from '../checkouts.ts';
import { digestOf, isEditOf, presentFile } from '../files.ts';
import { makerOf, type Makers } from '../marks.ts';
import type { Fate, Point, Store, Version } from '../store.ts';
import { committedSince } from './own-commits.ts';
import { type Found, keyOf } from './read.ts';

type Label = Pick<Point, 'moment' | 'detail' | 'agent' | 'session' | 'head' | 'branch' | 'dropped'>;

interface Recording {
  store: Store;
  row: CheckoutRow;
  top: string;
  label: Label;
  before: Map<string, Version>;
  found: Found[];
  /** Git gave no answer, so a file that was not found may well be there. */
  isPartial: boolean;
  makers: Makers | undefined;
}

const HOUR_MS = 3_600_000;
/** Each pair of a file that has gone and one that is new costs a comparison. */
const MOST_PAIRS = 100;

const isSame = (one: Version, other: Found): boolean =>
  one.content === other.content && one.mode === other.mode && one.base === other.base;

const holdsWork = ({ content, blob, base }: Found): boolean => content !== null && blob !== base;

function fateOf(
  recording: Recording,
  old: Version,
  next: Found | undefined,
  heirs: Found[],
  /** Undefined if HEAD is where it was. */
  committed: Set<string> | undefined,
): Fate {
  const { store, top } = recording;
  if (old.content === null) return 'settled';
  const isEdited = (into: Found): boolean => isEditOf(store.read(old), store.read(into));
  if (next && holdsWork(next)) {
    const isReplaced = old.threat === 'discard' || (old.threat === 'write' && !isEdited(next));
    return isReplaced && next.content !== old.content ? 'overwritten' : 'edited';
  }
  const present = presentFile(join(top, old.path));
  if (present?.bytes && digestOf(present.bytes) === old.content) return 'settled';
  if (present?.bytes && old.threat !== 'discard' && committed?.has(old.path))
    return old.threat && !isEditOf(store.read(old), present.bytes) ? 'overwritten' : 'edited';
  if (old.threat) return 'lost';
  if (present) return committed ? 'settled' : 'lost';
  const isRenamed = heirs.some((heir) => extname(heir.path) === extname(old.path) && isEdited(heir));
  return isRenamed && old.size > 0 ? 'edited' : 'lost';
}

/** An unchanged checkout needs no new save point. A call gives the latest its name, since it may be the one to restore. */
function renew({ store, label }: Recording, latest: Point): void {
  const { moment, detail, agent, session, dropped } = label;
  const now = Date.now();
  if (moment === 'command' || moment === 'tool' || moment === 'restore') {
    const sql =
      'UPDATE points SET time = ?, seen = ?, moment = ?, detail = ?, agent = ?, session = ?, dropped = ? WHERE id = ?';
    store.run(sql, now, now, moment, detail, agent, session, dropped, latest.id);
  } else if (now - latest.seen > HOUR_MS) {
    store.run('UPDATE points SET seen = ? WHERE id = ?', now, latest.id);
  }
}

function addVersion({ store, row, top, before, makers }: Recording, found: Found, first: number): void {
  const { changedMs, ...version } = found;
  const earlier = before.get(keyOf(found)) ?? before.get(keyOf({ ...found, staged: 0 }));
  const maker = makers ? makerOf(makers, join(top, found.path), changedMs) : null;
  // An edit of somebody else's work still holds that work.
  const shared = earlier?.content === found.content || earlier?.maker === maker ? earlier.maker : null;
  store.insert('versions', { ...version, checkout: row.id, first, maker: earlier ? shared : maker });
}

/** Gives the id of the save point that holds this state. Call it within a change. */
export function recordPoint(recording: Recording): number {
  const { store, row, label, before, found, isPartial } = recording;
  const [latest] = store.all<Point>('SELECT * FROM points WHERE id = ?', row.latest);
  const now = new Map(found.map((version) => [keyOf(version), version]));
  const [fresh, ended] = [new Set(found), [] as Version[]];
  for (const [key, old] of before) {
    const next = now.get(key);
    if (next && isSame(old, next)) {
      fresh.delete(next);
      if (next.stamp !== old.stamp || next.threat !== old.threat)
        store.run('UPDATE versions SET stamp = ?, threat = ? WHERE id = ?', next.stamp, next.threat, old.id);
    } else if (next || !isPartial) {
      ended.push(old);
    }
  }
  const isUnchanged =
    fresh.size + ended.length === 0 && latest?.head === label.head && latest.branch === label.branch;
  // What one command has dropped must stay on record under that command.
  const isSameDrop = latest?.dropped === null || latest?.dropped === label.dropped || label.detail === null;
  if (isUnchanged && isSameDrop) {
    renew(recording, latest);
    return latest.id;
  }
  const id = store.insert('points', { ...label, checkout: row.id, time: Date.now(), seen: Date.now() });
  const newcomers = [...fresh].filter((version) => holdsWork(version) && !before.has(keyOf(version)));
  const heirs = newcomers.length * ended.length <= MOST_PAIRS ? newcomers : [];
  const hasMovedOn = latest !== undefined && latest.head !== label.head && ended.length > 0;
  const committed = hasMovedOn
    ? committedSince(readingAt(store.root, recording.top), latest.head)
    : undefined;
  for (const old of ended) {
    const next = now.get(keyOf(old)) ?? now.get(keyOf({ ...old, staged: 0 }));
    const fate = fateOf(recording, old, next, heirs, committed);
    store.run('UPDATE versions SET until = ?, fate = ?, stamp = NULL WHERE id = ?', id, fate, old.id);
  }
  for (const version of fresh) addVersion(recording, version, id);
  store.run('UPDATE checkouts SET latest = ? WHERE id = ?', id, row.id);
  return id;
}
