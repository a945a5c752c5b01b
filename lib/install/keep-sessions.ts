// The part of `init` and `uninstall` that is about the clients' clean-up of old sessions.
import type { Agent } from '../agents/contract/agent.ts';
import { selectAgents } from '../agents/index.ts';
import { findProject } from '../checkout/project.ts';
import {
  type CleaningClient,
  cleaningClients,
  describeCleanup,
  describeOverride,
  isDueSoon,
  KEEP_DAYS,
  keepCommand,
  keepsSessions,
  shorterPeriods,
} from '../sessions/cleanup.ts';
import { allSessions } from '../sessions/find.ts';
import type { Root } from '../store/root.ts';
import { plural } from '../system/text.ts';
import { readInstallRecord, updateInstallRecord } from './record.ts';
import {
  attempt,
  type Default,
  type InitRun,
  type InstallReport,
  type InstallStep,
  inWords,
} from './steps.ts';

const periodsSet = (root: Root): string[] => readInstallRecord(root)?.periodsSet ?? [];

function recordPeriod(root: Root, agent: string, isSet: boolean): void {
  const before = periodsSet(root);
  if (before.includes(agent) !== isSet)
    updateInstallRecord(root, {
      periodsSet: isSet ? [...before, agent] : before.filter((name) => name !== agent),
    });
}

const stepFor = ({ cleanup, period }: CleaningClient, changed: boolean): InstallStep[] => [
  { what: cleanup.setting, path: period.file, changed },
];

/** A period that the user asks for by its flag is their own from then on. */
function raisePeriod({ root, dryRun }: InitRun, client: CleaningClient, isNamed: boolean): InstallStep[] {
  const { agent, cleanup, period } = client;
  if (dryRun) return stepFor(client, !keepsSessions(period));
  recordPeriod(root, agent, !isNamed);
  return stepFor(
    client,
    [cleanup.keep(root, KEEP_DAYS), isNamed && cleanup.liftOtherLimits?.(root)].includes(true),
  );
}

export async function keepSessions(
  run: InitRun,
  guarded: Agent[],
  { isOn, isNamed }: Default,
): Promise<void> {
  const { root, cwd, report } = run;
  const folders = [...new Set([findProject(cwd).path, cwd])];
  const keeping: string[] = [];
  const clients = await cleaningClients(root);
  const settings = clients.map(({ cleanup }) => cleanup.setting);
  for (const client of clients) {
    const { agent, cleanup, period } = client;
    if (!isNamed && !guarded.some(({ name }) => name === agent)) continue;
    if (isNamed || (isOn && period.isDefault)) {
      if (!(await attempt(report, () => raisePeriod(run, client, isNamed)))) continue;
    } else if (keepsSessions(period)) report.steps.push(...stepFor(client, false));
    else {
      const cause = period.isDefault ? 'you chose --no-keep-sessions' : `you set ${cleanup.setting}`;
      report.todo.push({
        message: `${describeCleanup(cleanup, period)}, since ${cause}. To keep old sessions:`,
        next: keepCommand(root),
      });
      continue;
    }
    keeping.push(cleanup.client);
    const overrides = shorterPeriods({ ...client, period: { ...period, days: KEEP_DAYS } }, folders);
    report.todo.push(...overrides.map((override) => ({ message: describeOverride(cleanup, override) })));
  }
  const raised = report.steps.filter(({ what, changed }) => changed && settings.includes(what));
  if (raised.length > 0) {
    const names = inWords(raised.map(({ what }) => what));
    const when = isNamed ? 'since you asked to keep sessions' : 'if old sessions would be deleted otherwise';
    report.undoNotes.push(`That leaves ${names} in place, ${when}. The list above has the file to edit.`);
  }
  if (keeping.length > 0) report.protects.push(`Old sessions are kept, in ${inWords(keeping)}.`);
}

/** Takes back a period that `init` set by default, unless the client would then delete a session. */
function resetPeriod(root: Root, client: CleaningClient, notes: string[]): InstallStep[] {
  const { agent, cleanup, period } = client;
  const isOurs = periodsSet(root).includes(agent);
  const due = isOurs
    ? allSessions(root, selectAgents([agent])).filter((session) =>
        isDueSoon(cleanup, session, cleanup.defaultDays),
      )
    : [];
  const isReset = isOurs && due.length === 0;
  if (isReset) cleanup.reset(root);
  else {
    const loss = isOurs ? `${plural(due.length, 'session')} within a week` : 'your old sessions';
    notes.push(
      `${cleanup.setting} stays in ${period.file}: without it, ${cleanup.client} would delete ${loss}.`,
    );
  }
  recordPeriod(root, agent, false);
  return isReset ? stepFor(client, true) : [];
}

/** Before the hooks go, which may then take a settings file with them that `init` made. */
export async function resetPeriods(root: Root, report: InstallReport, only?: string): Promise<void> {
  for (const client of await cleaningClients(root)) {
    if (client.agent === (only ?? client.agent) && client.period.days === KEEP_DAYS)
      await attempt(report, () => resetPeriod(root, client, report.notes));
  }
}
