// The slots table. Every statement here is a commit of its own, unless it runs in `transaction`.
import { existsSync } from 'node:fs';
import { refuseNewerVersion } from '../formats/json.ts';
import { markRootInUse } from '../store/root-mark.ts';
import { type Root, statePath } from '../store/root.ts';
import { suggest } from '../store/suggest.ts';
import { describeError, isRefusal, Refusal } from '../system/refusal.ts';
import { type Database, inTransaction, isCorrupt, openDatabase } from '../system/sqlite.ts';
import type { NewSlot, Slot } from './slot.ts';

const VERSION = 1;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS slots (
    slot TEXT PRIMARY KEY,
    call_id TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('consumed', 'acknowledged')),
    kind TEXT NOT NULL,
    consumed_at INTEGER NOT NULL,
    acknowledged_at INTEGER,
    exit_status INTEGER,
    tool TEXT,
    session TEXT,
    subagent TEXT,
    checkout TEXT,
    checkout_identity TEXT,
    digest TEXT,
    owner INTEGER,
    pending INTEGER NOT NULL DEFAULT 0,
    detached INTEGER NOT NULL DEFAULT 0,
    seen_by TEXT NOT NULL DEFAULT ''
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS unknown_slots ON slots (digest) WHERE state = 'consumed';
  PRAGMA user_version = ${VERSION}`;

const COLUMNS = `slot, call_id AS callId, state, kind, consumed_at AS consumedAt,
  acknowledged_at AS acknowledgedAt, exit_status AS exitStatus, tool, session, subagent, checkout,
  checkout_identity AS checkoutIdentity, digest, owner, pending, detached, seen_by AS seenBy`;

const UNKNOWN = "state = 'consumed'";

type Value = string | number | null;

export const ledgerFile = (root: Root): string => statePath(root, 'coordination.sqlite3');

export const damagedLedger = (root: Root): Refusal =>
  new Refusal(
    `The ledger ${ledgerFile(root)} is damaged, so every call that needs a slot is refused.`,
    suggest(root, 'slots', 'set-aside'),
  );

function prepareDatabase(root: Root): Database {
  const database = openDatabase(ledgerFile(root));
  try {
    const { user_version: version } = database.prepare('PRAGMA user_version').get() as Record<string, number>;
    refuseNewerVersion(version, VERSION, ledgerFile(root));
    if (version === 0) {
      inTransaction(database, () => {
        database.exec(SCHEMA);
        markRootInUse(root);
      });
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export class SlotTable {
  readonly root: Root;
  readonly #database: Database;
  readonly #statements = new Map<string, ReturnType<Database['prepare']>>();

  /** Opens the root's ledger, and makes it if there is none. */
  constructor(root: Root) {
    this.root = root;
    try {
      this.#database = prepareDatabase(root);
    } catch (error) {
      if (isRefusal(error)) throw error;
      if (isCorrupt(error)) throw damagedLedger(root);
      throw new Refusal(`Cannot open the ledger ${ledgerFile(root)}: ${describeError(error)}.`);
    }
  }

  #statement(sql: string): ReturnType<Database['prepare']> {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** Runs a statement, and gives the number of rows that it changed. */
  #change(sql: string, ...values: Value[]): number {
    return Number(this.#statement(sql).run(...values).changes);
  }

  transaction<T>(work: () => T): T {
    return inTransaction(this.#database, work);
  }

  /** The slots that meet an SQL condition, oldest first. */
  #where(condition: string, ...values: Value[]): Slot[] {
    const sql = `SELECT ${COLUMNS} FROM slots WHERE ${condition} ORDER BY consumed_at, slot`;
    return this.#statement(sql).all(...values) as Slot[];
  }

  /** The slots of one session, or of all. */
  list(session?: string): Slot[] {
    return session === undefined ? this.#where('true') : this.#where('session = ?', session);
  }

  /** The UNKNOWN slots of one session, or of all. */
  unknown(session?: string): Slot[] {
    return session === undefined ? this.#where(UNKNOWN) : this.#where(`${UNKNOWN} AND session = ?`, session);
  }

  unknownWithDigest(digest: string): Slot[] {
    return this.#where(`${UNKNOWN} AND digest = ?`, digest);
  }

  /** The slots whose name is a digest that starts with these hexadecimal digits. */
  startingWith(digits: string): Slot[] {
    return this.#where('slot GLOB ? AND length(slot) = 32', `${digits}*`);
  }

  /** Deletes, or only counts, the slots of tool calls that were acknowledged before a moment. */
  retire(beforeMs: number, dryRun: boolean): number {
    const old =
      "FROM slots WHERE state = 'acknowledged' AND kind IN ('shell', 'mcp') AND acknowledged_at < ?";
    if (!dryRun) return this.#change(`DELETE ${old}`, beforeMs);
    return (this.#statement(`SELECT count(*) AS count ${old}`).get(beforeMs) as { count: number }).count;
  }

  /** Reads the whole file, since damage to one page shows only in the statements that need that page. */
  isIntact(): boolean {
    return (this.#statement('PRAGMA quick_check(1)').get() as { quick_check: string }).quick_check === 'ok';
  }

  /** Every slot, one at a time. */
  states(): Iterable<Pick<Slot, 'slot' | 'callId' | 'state'>> {
    return this.#database
      .prepare('SELECT slot, call_id AS callId, state FROM slots')
      .iterate() as Iterable<Slot>;
  }

  get(slot: string): Slot | undefined {
    return this.#where('slot = ?', slot)[0];
  }

  /** Adds a consumed slot. Returns false if the slot is there already. */
  insert(slot: NewSlot): boolean {
    const details = [slot.tool, slot.session, slot.subagent, slot.checkout, slot.checkoutIdentity];
    return Boolean(
      this.#change(
        `INSERT INTO slots (slot, call_id, state, kind, consumed_at, pending, detached, seen_by,
           tool, session, subagent, checkout, checkout_identity, digest, owner)
         VALUES (?, ?, 'consumed', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (slot) DO NOTHING`,
        slot.slot,
        slot.callId,
        slot.kind,
        Date.now(),
        slot.pending ?? 0,
        slot.detached ?? 0,
        slot.seenBy ?? '',
        ...[...details, slot.digest, slot.owner].map((value) => value ?? null),
      ),
    );
  }

  /** Adds a slot that another ledger held, unless it is there already. */
  insertCarried({
    slot,
    callId,
    state,
    consumedAt,
  }: Pick<Slot, 'slot' | 'callId' | 'state' | 'consumedAt'>): void {
    const sql = `INSERT INTO slots (slot, call_id, state, kind, consumed_at) VALUES (?, ?, ?, 'carried', ?)
      ON CONFLICT (slot) DO NOTHING`;
    this.#change(sql, slot, callId, state, consumedAt);
  }

  addSeenBy({ slot, seenBy }: Slot, witness: string): void {
    this.#change('UPDATE slots SET seen_by = ? WHERE slot = ?', `${seenBy} ${witness}`, slot);
  }

  /** Commits a consumed slot, or gives the one that is in its way. */
  consume(slot: NewSlot): Slot | undefined {
    return this.transaction(() => (this.insert(slot) ? undefined : this.get(slot.slot)));
  }

  /** Returns false unless the slot was consumed by this call id, and not yet acknowledged. */
  acknowledge({ slot, callId }: Pick<Slot, 'slot' | 'callId'>, exitStatus: number | null = null): boolean {
    const sql = `UPDATE slots SET state = 'acknowledged', acknowledged_at = ?, exit_status = ?, pending = 0
      WHERE slot = ? AND call_id = ? AND state = 'consumed'`;
    return Boolean(this.#change(sql, Date.now(), exitStatus, slot, callId));
  }

  /** Notes that no outcome will arrive. The slot stays UNKNOWN. */
  abandon({ slot, callId }: Pick<Slot, 'slot' | 'callId'>): void {
    this.#change('UPDATE slots SET pending = 0 WHERE slot = ? AND call_id = ?', slot, callId);
  }

  /** Makes a slot absent again, unless it has changed since it was read. */
  release({ slot, state, consumedAt }: Slot): boolean {
    const sql = 'DELETE FROM slots WHERE slot = ? AND state = ? AND consumed_at = ?';
    return Boolean(this.#change(sql, slot, state, consumedAt));
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }
}

export function withTable<T>(root: Root, use: (table: SlotTable) => T): T {
  const table = new SlotTable(root);
  try {
    return use(table);
  } catch (error) {
    throw isCorrupt(error) ? damagedLedger(root) : error;
  } finally {
    table.close();
  }
}

/** For readers: where there is no ledger, none is made. */
export const withExistingTable = <T>(root: Root, use: (table: SlotTable) => T): T | undefined =>
  existsSync(ledgerFile(root)) ? withTable(root, use) : undefined;
