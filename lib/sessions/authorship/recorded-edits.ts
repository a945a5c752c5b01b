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
import { isGoAhead } from './go-ahead.ts';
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

/** Turns are counted from 1, as `show` does. */
export type Prompt = Message & { turn: number };

const sameSession = (a: Session, b: Session): boolean => a.agent === b.agent && a.id === b.id;

/** Reads sessions, and remembers their prompts. One that cannot be read is named, and passed over. */
export class SessionHistory {
  readonly #prompts = new Map<Session, Prompt[]>();
  readonly #rewound = new Map<Session, boolean[]>();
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

  async #promptsOf(session: Session): Promise<Prompt[]> {
    const reader = await readerOf(session);
    const prompts =
      this.#prompts.get(session) ??
      this.#read(session, () => {
        const found: Prompt[] = [];
        for (const message of reader?.messages(this.#root, session) ?? [])
          if (isPrompt(message)) found.push({ ...message, turn: found.length + 1 });
        return found;
      });
    this.#prompts.set(session, prompts);
    return prompts;
  }

  /** For each turn. It takes a reading of the whole transcript. */
  async #rewoundIn(session: Session): Promise<boolean[]> {
    const reader = await readerOf(session);
    const rewound =
      this.#rewound.get(session) ??
      this.#read(session, () => {
        const found: boolean[] = [];
        for (const step of reader?.steps(this.#root, session) ?? [])
          if (step.kind === 'message' && isPrompt(step)) found.push(step.isRewound);
        return found;
      });
    this.#rewound.set(session, rewound);
    return rewound;
  }

  async #requestBehind(session: Session, goAhead: Prompt): Promise<Prompt | undefined> {
    const rewound = await this.#rewoundIn(session);
    const wasKnown = ({ turn }: Prompt): boolean => !rewound[turn - 1] || rewound[goAhead.turn - 1] === true;
    return (await this.#promptsOf(session))
      .slice(0, goAhead.turn - 1)
      .findLast((prompt) => wasKnown(prompt) && !isGoAhead(prompt.text));
  }

  /**
   * What the user last asked before a moment: a request, and then its go-ahead if there was one. A subagent works on
   * what was asked before it got its task.
   */
  async promptsBefore(maker: Session, momentMs: number): Promise<Prompt[]> {
    const lineage = this.#lineage(maker);
    let [prompt, untilMs]: [Prompt | undefined, number] = [undefined, momentMs];
    for (const session of lineage) {
      prompt = (await this.#promptsOf(session)).findLast(({ timeMs }) => !(timeMs > untilMs));
      untilMs = prompt?.timeMs || untilMs;
    }
    if (!prompt) return [];
    const request = isGoAhead(prompt.text)
      ? await this.#requestBehind(lineage.at(-1) ?? maker, prompt)
      : undefined;
    return request ? [request, prompt] : [prompt];
  }
}
