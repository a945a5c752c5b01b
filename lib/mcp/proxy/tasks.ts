// Calls that a server answers with a task, whose result the client fetches later.
import { LRUCache } from 'lru-cache';
import { Refusal } from '../../system/refusal.ts';
import type { Child } from './child.ts';
import { amend, type Fields, fieldsOf, type Message, paramsOf, resultOf } from './messages.ts';
import { addNote, type Note } from './repo-root-note.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Task {
  /** The client's id for it. That differs from the server's only if another child has used the same one. */
  id: string;
  serverId: string;
  checkout: string;
  note: Note;
  /** With a reason, the task is not known to have run to its end. */
  end(reason?: string): void;
}

export class Tasks {
  readonly #tasks = new LRUCache<string, Task>({ max: 4096 });
  #lastAlias = 0;

  find(request: Message): Task | undefined {
    const { taskId } = paramsOf(request);
    return typeof taskId === 'string' ? this.#tasks.get(taskId) : undefined;
  }

  /** Undefined unless `answer` makes a task. `ended` rejects if its outcome is unknown. */
  track(child: Child, answer: Message, note: Note): { answer: Message; ended: Promise<void> } | undefined {
    const result = resultOf(answer);
    // The extension of 2026-07-28 has the task's fields in the result itself, and protocol 2025-11-25 under `task`.
    const isFlat = result.resultType === 'task';
    const fields = isFlat ? result : fieldsOf(result.task);
    const { taskId: serverId, ttlMs = fields.ttl } = fields;
    if (typeof serverId !== 'string') return undefined;
    const isTaken = (this.#tasks.get(serverId)?.checkout ?? child.checkout) !== child.checkout;
    const id = isTaken ? `${serverId}@rootbound-${++this.#lastAlias}` : serverId;
    const ended = new Promise<void>((resolve, reject) => {
      const end = (reason?: string): void => (reason === undefined ? resolve() : reject(new Refusal(reason)));
      const task = { id, serverId, checkout: child.checkout, note, end };
      this.#tasks.set(id, task);
      void child.lost.then(() => end('Its server has ended.'));
      if (typeof ttlMs === 'number')
        setTimeout(end, Math.min(ttlMs, MAX_TIMER_MS), 'It has expired.').unref();
      this.#observe(task, fields);
    });
    const path = ['result', ...(isFlat ? [] : ['task']), 'taskId'];
    const named = isTaken ? amend(answer, path, id) : answer;
    return { answer: addNote(named, note, ['result']), ended };
  }

  toServer(task: Task, request: Message): Message {
    return task.id === task.serverId ? request : amend(request, ['params', 'taskId'], task.serverId);
  }

  /** The server's answer to a request about a task, as the client must get it. */
  toClient(task: Task, request: Message, answer: Message): Message {
    if (request.body.method === 'tasks/result') {
      task.end();
      return addNote(answer, task.note);
    }
    return this.#report(task, answer, 'result');
  }

  /** A child's notification, which may tell of a task. */
  fromChild({ checkout }: Child, notification: Message): Message {
    if (!String(notification.body.method).startsWith('notifications/tasks')) return notification;
    const { taskId } = paramsOf(notification);
    const task = this.#tasks.find((known) => known.checkout === checkout && known.serverId === taskId);
    return task ? this.#report(task, notification, 'params') : notification;
  }

  #report(task: Task, message: Message, key: 'result' | 'params'): Message {
    const fields = fieldsOf(message.body[key]);
    this.#observe(task, fields);
    const isRenamed = fields.taskId !== undefined && fields.taskId !== task.id;
    return addNote(isRenamed ? amend(message, [key, 'taskId'], task.id) : message, task.note, [key]);
  }

  #observe(task: Task, { status }: Fields): void {
    if (status === 'completed' || status === 'failed') task.end();
    if (status === 'cancelled') task.end('It was cancelled.');
  }
}
