// The edits that a project's sessions made to some files, and the prompts that they answered.
import { basename, dirname, join, relative } from 'node:path';
import { isPrompt, type Message } from '../../agents/contract/conversation.ts';
import type { Session } from '../../agents/contract/sessions.ts';
import { checkoutAt } from '../../checkout/checkout.ts';
import type { Root } from '../../store/root.ts';
import { exists, realPath } from '../../system/files.ts';
import { describeError, unlessMissing } from '../../system/refusal.ts';
import { readerOf } from '../conversation.ts';
import { eventsIn } from './file-events.ts';
import { editsIn, type FileEdit } from './hunks.ts';

export interface RecordedEdit extends FileEdit {
  /** The session or subagent that made it. */
  maker: Session;
  /** The session that the user talked to. */
  session: Session;
}

/** Whether a recorded path is the file `name` of this checkout, of another one, or of one that was moved or removed. */
export function isSameFile(recorded: string, checkout: string, name: string): boolean {
  const path = recorded.endsWith(`/${name}`) ? recorded : realPath(recorded);
  if (!path.endsWith(`/${name}`)) return false;
  const top = realPath(path.slice(0, -name.length));
  if (exists(top)) return top === checkout || checkoutAt(top) !== undefined;
  // /old/app/src/index.ts is no `index.ts` at the top if there is a `src/index.ts`.
  for (let folder = top; folder !== dirname(folder); folder = dirname(folder)) {
    if (exists(join(checkout, relative(dirname(folder), top), name))) return false;
  }
  return true;
}

const sameSession = (a: Session, b: Session): boolean => a.agent === b.agent && a.id === b.id;

/** Reads sessions, and remembers their prompts. One that cannot be read is named, and passed over. */
export class SessionHistory {
  readonly #prompts = new Map<Session, Message[]>();
  readonly #root: Root;
  readonly #sessions: Session[];
  readonly #warn: (text: string) => void;

  constructor(root: Root, sessions: Session[], warn: (text: string) => void) {
    this.#root = root;
    this.#sessions = [
      ...new Map(sessions.map((session) => [`${session.transcript} ${session.id}`, session])).values(),
    ];
    this.#warn = warn;
  }

  #read<T>(session: Session, read: () => T[] | undefined): T[] {
    try {
      return unlessMissing(read) ?? [];
    } catch (error) {
      this.#warn(`Session ${session.id} was not read: ${describeError(error)}`);
      return [];
    }
  }

  /** A session, then its parent, and so on. */
  #lineage(session: Session): Session[] {
    const lineage = [session];
    for (const { parent: id, ...child } of lineage) {
      const parent =
        id === undefined ? undefined : this.#sessions.find((other) => sameSession(other, { ...child, id }));
      if (parent && !lineage.includes(parent)) lineage.push(parent);
    }
    return lineage;
  }

  /** The edits of files with the same base name as one of these, oldest first. */
  async editsOf(files: string[]): Promise<RecordedEdit[]> {
    const names = [...new Set(files.map((file) => basename(file)))];
    const edits: RecordedEdit[][] = [];
    for (const listed of names.length > 0 ? this.#sessions : []) {
      const reader = await readerOf(listed);
      const session = this.#lineage(listed).at(-1) ?? listed;
      for (const maker of [listed, ...this.#read(listed, () => reader?.subagents?.(this.#root, listed))]) {
        const events = this.#read(maker, () =>
          eventsIn(this.#root, reader?.calls(this.#root, maker, names) ?? [], names),
        );
        edits.push(editsIn(events).map((edit) => ({ ...edit, maker, session })));
      }
    }
    return edits.flat().sort((a, b) => a.timeMs - b.timeMs);
  }

  async #promptsOf(session: Session): Promise<Message[]> {
    const reader = await readerOf(session);
    const prompts =
      this.#prompts.get(session) ??
      this.#read(session, () => [...(reader?.messages(this.#root, session) ?? [])].filter(isPrompt));
    this.#prompts.set(session, prompts);
    return prompts;
  }

  /** What the user last asked before a moment. A subagent works on what was asked before it got its task. */
  async promptBefore(maker: Session, momentMs: number): Promise<string | undefined> {
    let [prompt, untilMs]: [Message | undefined, number] = [undefined, momentMs];
    for (const session of this.#lineage(maker)) {
      prompt = (await this.#promptsOf(session)).findLast(({ timeMs }) => !(timeMs > untilMs));
      untilMs = prompt?.timeMs || untilMs;
    }
    return prompt?.text;
  }
}
