// What a conversation comes to, from one quick reading: its turns, times, files and subagents.
import { relative } from 'node:path';
import { type ConversationReader, isPrompt } from '../../agents/contract/conversation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { asTitle } from '../../agents/shared/transcripts/fields.ts';
import { findCheckout } from '../../checkout/checkout.ts';
import { contains, repath } from '../../paths/containment.ts';
import type { Root } from '../../store/root.ts';
import { exists } from '../../system/files.ts';
import { Refusal } from '../../system/refusal.ts';
import { changesBy } from '../authorship/file-events.ts';
import { readerOf, withSubagents } from '../conversation.ts';

export interface Subagent {
  session: Session;
  startedMs: number;
  task: string | undefined;
  answer: string | undefined;
  calls: number;
}

/** A command that may have made a commit. */
export interface CommitCall {
  command: string;
  output: string;
  timeMs: number;
}

export interface Overview {
  root: Root;
  reader: ConversationReader;
  session: Session;
  title: string | undefined;
  checkout: string;
  /** A turn is a prompt with all that follows it. */
  turns: number;
  /** NaN if it was not recorded. */
  startedMs: number;
  files: string[];
  subagents: Subagent[];
  commitCalls: CommitCall[];
  /** A recorded path as a person would name it: relative to the checkout, if it lies there. */
  nameOf: (path: string) => string;
}

/** A commit's subject and its id come early. */
const startOf = (text: string): string => Buffer.from(text.slice(0, 4000)).toString();

function readSubagent(root: Root, reader: ConversationReader, session: Session): Subagent {
  const subagent: Subagent = { session, startedMs: Number.NaN, task: undefined, answer: undefined, calls: 0 };
  for (const step of reader.steps(root, session)) {
    subagent.startedMs ||= step.timeMs;
    if (step.kind === 'call') subagent.calls++;
    if (step.kind !== 'message') continue;
    if (step.role === 'agent') subagent.answer = asTitle(step.text);
    // It may start with a copy of its parent's prompts.
    else if (isPrompt(step) && subagent.calls === 0) subagent.task = asTitle(step.text);
  }
  return subagent;
}

/** `among` are listed sessions, with those that are no conversation of their own. */
export async function readOverview(root: Root, session: Session, among: Session[]): Promise<Overview> {
  const reader = await readerOf(session);
  if (!reader)
    throw new Refusal(
      `rootbound cannot read ${session.agent} sessions. The transcript is ${session.transcript}.`,
    );
  const { cwd = '/' } = session;
  let [title, turns, startedMs] = [session.title, 0, Number.NaN];
  for (const message of reader.messages(root, session)) {
    startedMs ||= message.timeMs;
    if (message.role === 'title') title = asTitle(message.text);
    if (isPrompt(message)) turns++;
  }
  const family = withSubagents(root, reader, session, among);
  const [paths, commitCalls] = [new Set<string>(), [] as CommitCall[]];
  let firstCwd: string | undefined;
  for (const maker of family) {
    for (const call of reader.calls(root, maker)) {
      const { command = '', timeMs } = call;
      firstCwd ??= call.cwd;
      for (const { path } of changesBy(root, call)) paths.add(path);
      const result = /\bgit\b.*\bcommit\b/.test(command) ? call.result() : undefined;
      if (result && result.status !== 'failed')
        commitCalls.push({ command: startOf(command), output: startOf(result.output), timeMs });
    }
  }
  const checkout = (exists(cwd) ? findCheckout(cwd)?.path : undefined) ?? cwd;
  const formerCwd =
    firstCwd === undefined || exists(firstCwd) || contains(checkout, firstCwd) ? cwd : firstCwd;
  function nameOf(recorded: string): string {
    const path = contains(formerCwd, recorded) ? repath(recorded, formerCwd, cwd) : recorded;
    return contains(checkout, path) ? relative(checkout, path) || '.' : path;
  }
  const subagents = family
    .slice(1)
    .map((subagent) => readSubagent(root, reader, subagent))
    .sort((a, b) => a.startedMs - b.startedMs);
  const files = [...new Set([...paths].map(nameOf))].sort();
  return { root, reader, session, title, checkout, turns, startedMs, files, subagents, commitCalls, nameOf };
}
