import { setLedgerAside, WHAT_A_NEW_LEDGER_FORGETS } from '../../ledger/damage.ts';
import { howToSettle, isUnderway } from '../../ledger/denial.ts';
import { verdictOf } from '../../ledger/ledger.ts';
import { type Decision, decideSlot, findSlot, listSlots } from '../../ledger/review.ts';
import type { Slot } from '../../ledger/slot.ts';
import type { Root } from '../../store/root.ts';
import { suggest } from '../../store/suggest.ts';
import { plural, printable } from '../../system/text.ts';
import { defineCommand, jsonOption, UsageError } from '../command.ts';
import { print, printJson } from '../output.ts';
import { printTable } from '../table.ts';

const NEWEST_SHOWN = 50;

const described = (slot: Slot): object => ({
  slot: slot.slot,
  callId: slot.callId,
  state: slot.state,
  running: isUnderway(slot),
  kind: slot.kind,
  tool: slot.tool,
  session: slot.session,
  subagent: slot.subagent,
  checkout: slot.checkout,
  consumedAt: new Date(slot.consumedAt).toISOString(),
  acknowledgedAt: slot.acknowledgedAt === null ? null : new Date(slot.acknowledgedAt).toISOString(),
  exitStatus: slot.exitStatus,
});

function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}

function printSlots(slots: Slot[]): void {
  printTable(
    [
      { title: 'SLOT', cut: 'end' },
      { title: 'STATE' },
      { title: 'TOOL', cut: 'end' },
      { title: 'SESSION' },
      { title: 'STARTED' },
    ],
    slots.map((slot) => [
      slot.slot.replace(/^([0-9a-f]{12})[0-9a-f]{20}$/, '$1'),
      slot.state === 'acknowledged' ? slot.state : isUnderway(slot) ? 'running' : 'UNKNOWN',
      slot.tool ?? `(${slot.kind})`,
      slot.session?.slice(0, 8) ?? '-',
      localTime(slot.consumedAt),
    ]),
  );
}

function printList(root: Root, slots: Slot[]): void {
  const shown = slots.filter(
    ({ state }, index) => state === 'consumed' || index >= slots.length - NEWEST_SHOWN,
  );
  printSlots(shown);
  if (shown.length < slots.length) {
    print(`\n${plural(slots.length - shown.length, 'older acknowledged slot')} not shown. --json lists all.`);
  }
  if (shown.some((slot) => slot.state === 'consumed' && !isUnderway(slot))) {
    print(`\nAn UNKNOWN call may or may not have run. ${howToSettle(root, { slot: 'SLOT' })}`);
  }
}

function verify(root: Root, name: string, json: boolean | undefined): number {
  const slot = findSlot(root, name);
  const verdict = verdictOf(slot?.state);
  if (json) printJson({ ...(slot ? described(slot) : { slot: name }), verdict });
  else if (!slot) print(`The slot ${name} is absent: no call consumed it, and there is no acknowledgement.`);
  else printList(root, [slot]);
  return verdict === 'acknowledged' ? 0 : 1;
}

function decide(root: Root, name: string, decision: Decision, json: boolean | undefined): void {
  const { slot, state } = decideSlot(root, name, decision);
  const released = decision.action === 'release';
  if (json)
    printJson({
      slot,
      verdict: released ? 'absent' : 'acknowledged',
      changed: released || state === 'consumed',
    });
  else if (released) print(`Released ${slot}. Its call may run again.`);
  else print(`${slot} ${state === 'consumed' ? 'is now' : 'was already'} acknowledged.`);
}

export const command = defineCommand({
  usage: 'slots [action] [slot]',
  summary: 'List, verify, settle or release the slots of at-most-once calls',
  examples: [
    ['slots --unknown', 'List the calls that may or may not have run'],
    ['slots verify release-1.4.0', 'Exit with 0 if this key has finished'],
    ['slots settle 3f9c2a71b0de', 'You checked, and the call took effect'],
    ['slots release 3f9c2a71b0de', 'You checked, and it did not'],
    ['slots set-aside', 'Start a new ledger in place of a damaged one'],
  ],
  options: (yargs) =>
    yargs
      .positional('action', {
        choices: ['verify', 'settle', 'release', 'set-aside'] as const,
        describe: 'Without one, list',
      })
      .positional('slot', { type: 'string', describe: 'A slot, the start of one, or a key of `once`' })
      .option('unknown', { type: 'boolean', describe: 'List only slots that are not acknowledged' })
      .option('session', { type: 'string', requiresArg: true, describe: "List only this session's slots" })
      .option('status', { type: 'number', requiresArg: true, describe: 'The exit status of a settled key' })
      .option('force', { type: 'boolean', describe: 'Act on a running call, or release a finished one' })
      .option('json', jsonOption),
  run({ action, slot: name, unknown, session, status, force, json }, { root }) {
    if (
      status !== undefined &&
      !(action === 'settle' && Number.isInteger(status) && status >= 0 && status < 256)
    ) {
      throw new UsageError('--status goes with `settle`, and is a whole number from 0 to 255.');
    }
    if (Array.isArray(session)) throw new UsageError('Give --session only once.');
    if (action === undefined) {
      const slots = listSlots(root, { unknown, session });
      if (json) return printJson(slots.map(described));
      return slots.length > 0
        ? printList(root, slots)
        : print(unknown ? 'No slot is UNKNOWN.' : 'There are no slots.');
    }
    if (action === 'set-aside') {
      if (name) throw new UsageError('`set-aside` takes no slot: it acts on the whole ledger.');
      const file = setLedgerAside(root);
      return json
        ? printJson({ file })
        : print(`The damaged ledger is now ${printable(file)}\n${WHAT_A_NEW_LEDGER_FORGETS}`);
    }
    if (!name) throw new UsageError(`Name the slot to ${action}. To list them: ${suggest(root, 'slots')}`);
    return action === 'verify'
      ? verify(root, name, json)
      : decide(root, name, { action, status, force }, json);
  },
});
