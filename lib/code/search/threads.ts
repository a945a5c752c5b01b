import { once } from 'node:events';
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { packageFolder } from '../../system/package.ts';

const IDLE_MS = 60_000;
/** A job waits this long for a thread to come free before it starts another. */
const PATIENCE_MS = 1000;

/** The main loop of a worker thread. A failure ends the thread, and reaches the caller of `run`. */
export function answerJobs<Job>(work: (job: Job) => unknown): void {
  const answer = async (job: Job): Promise<void> => parentPort?.postMessage(await work(job));
  parentPort?.on('message', (job: Job) => void answer(job));
}

/** Worker threads that run one job at a time. They start when needed and end when idle. */
export class Threads<Job, Result> {
  private readonly script: string;
  private readonly most: number;
  private count = 0;
  private spare: { worker: Worker; timer: NodeJS.Timeout } | undefined;
  private readonly waiting: ((worker: Worker) => void)[] = [];

  /** `name` is that of a script in lib/code/workers. */
  constructor(name: string, most: number) {
    this.script = join(packageFolder, 'dist/workers', `${name}.cjs`);
    this.most = most;
  }

  /** An abort ends the thread, wherever it is. */
  async run(job: Job, signal?: AbortSignal): Promise<Result> {
    const worker = await this.take();
    try {
      worker.ref();
      worker.postMessage(job);
      const [result] = (await once(worker, 'message', { signal })) as [Result];
      this.release(worker);
      return result;
    } catch (error) {
      this.end(worker);
      this.waiting.shift()?.(this.start());
      throw error;
    }
  }

  private start(): Worker {
    this.count++;
    const worker = new Worker(this.script, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 4 } });
    return worker.on('error', () => {});
  }

  private end(worker: Worker): void {
    this.count--;
    void worker.terminate();
  }

  private takeSpare(): Worker | undefined {
    const { worker, timer } = this.spare ?? {};
    clearTimeout(timer);
    this.spare = undefined;
    return worker;
  }

  private async take(): Promise<Worker> {
    if (this.spare || this.count === 0) return this.takeSpare() ?? this.start();
    return new Promise((resolve) => {
      const give = (worker: Worker): void => {
        clearTimeout(timer);
        resolve(worker);
      };
      const timer = setTimeout(() => {
        if (this.count < this.most) this.waiting.splice(this.waiting.indexOf(give), 1)[0]?.(this.start());
      }, PATIENCE_MS);
      this.waiting.push(give);
    });
  }

  private release(worker: Worker): void {
    const next = this.waiting.shift();
    if (next) return next(worker);
    if (this.spare) return this.end(worker);
    worker.unref();
    this.spare = { worker, timer: setTimeout(() => this.end(this.takeSpare() ?? worker), IDLE_MS).unref() };
  }
}
