// Starts another agent's client with a hand-over.
import { fstatSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Session } from '../agents/contract/sessions.ts';
import { findProject } from '../checkout/project.ts';
import { readerOf } from '../sessions/conversation.ts';
import { projectSessionsAndSubagents } from '../sessions/find.ts';
import { openingPrompt, writeHandOver } from '../sessions/hand-over.ts';
import { folderToResumeIn } from '../sessions/resume.ts';
import { readOverview } from '../sessions/show/overview.ts';
import type { Root } from '../store/root.ts';
import { realPath } from '../system/files.ts';
import { Refusal } from '../system/refusal.ts';
import { hasTerminal } from './choosing.ts';
import { runClient } from './client.ts';
import { printNotice } from './output.ts';

/** What the user piped in follows. Other kinds of input may never end. */
async function* inputWith(text: string): AsyncGenerator<string | Buffer> {
  yield text;
  const input = fstatSync(0);
  if (input.isFIFO() || input.isFile()) yield* process.stdin as AsyncIterable<Buffer>;
}

/** Returns the client's exit status. Its own session-start hook binds it to the folder. */
export async function handOver(root: Root, session: Session, agent: string, args: string[]): Promise<number> {
  const cwd = folderToResumeIn(root, session);
  const reader = await readerOf({ agent });
  if (!reader) throw new Refusal(`rootbound cannot start ${agent}.`);
  const among = projectSessionsAndSubagents(root, findProject(cwd));
  const text = await writeHandOver(await readOverview(root, session, among), cwd, among);
  const [prompt, folder] = [openingPrompt(session), mkdtempSync(join(realPath(tmpdir()), 'rootbound-'))];
  try {
    const file = join(folder, 'hand-over.md');
    const { readsInput, ...launch } = reader.open(root, { prompt, file, args, hasTerminal: hasTerminal() });
    if (!readsInput) writeFileSync(file, text, { mode: 0o600 });
    printNotice(`Handing ${session.agent} session ${session.id} over to ${agent}, in ${cwd}.`);
    return await runClient(launch, cwd, readsInput ? inputWith(`${text}\n${prompt}\n`) : undefined);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
