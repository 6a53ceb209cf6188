/** Shares texts among worker threads. Whatever is waiting when a worker falls free, from any caller, is one batch. */
import { WorkerPool } from "../system/workers.js";
import type { TranslateOptions, Translation } from "./translation.js";
import type { Batch, WorkerSettings } from "./translator.worker.js";

// Work is measured in characters, of which a sentence has about a hundred.
const jobSize = 4_000;
const largestBatch = 150_000;

/** One worker thread and its copy of the model. */
export type Lane = Pick<WorkerPool<typeof import("./translator.worker.js")>, "run" | "close">;

interface Job {
  texts: string[];
  size: number;
  options: Batch["options"];
  /** Jobs with the same key may share a batch. */
  key: string;
  signal?: AbortSignal;
  resolve: (translations: Translation[]) => void;
  reject: (error: unknown) => void;
}

export async function startLane(settings: WorkerSettings): Promise<Lane> {
  const lane: Lane = new WorkerPool("translate/translator.worker.js", 1);
  try {
    await lane.run("load", settings);
    return lane;
  } catch (error) {
    await lane.close();
    throw error;
  }
}

function* cutIntoJobs(texts: readonly string[]): Generator<{ texts: string[]; size: number }> {
  let [start, size] = [0, 0];
  for (let end = 1; end <= texts.length; end++) {
    size += texts[end - 1].length + 1;
    if (size < jobSize && end < texts.length) continue;
    yield { texts: texts.slice(start, end), size };
    [start, size] = [end, 0];
  }
}

const closedError = () => new Error("The translator has been closed.");

export class Dispatcher {
  private queue: Job[] = [];
  /** Every lane, including those still loading. One that failed to load is `undefined`. */
  private readonly lanes: Promise<Lane | undefined>[];
  private readonly idle: Lane[];
  private waitingSize = 0;
  private runningSize = 0;
  private closed = false;

  constructor(
    first: Lane,
    private readonly start: () => Promise<Lane>,
    private readonly threads: number,
  ) {
    this.lanes = [Promise.resolve(first)];
    this.idle = [first];
  }

  async translate(texts: readonly string[], { signal, ...options }: TranslateOptions): Promise<Translation[]> {
    if (this.closed) throw closedError();
    const key = JSON.stringify(options);
    const results = Array.from(cutIntoJobs(texts), (job) => {
      this.waitingSize += job.size;
      return new Promise<Translation[]>((resolve, reject) => {
        this.queue.push({ ...job, options, key, signal, resolve, reject });
      });
    });
    this.dispatch();
    return (await Promise.all(results)).flat();
  }

  private dispatch(): void {
    // A lane costs time and memory to load, so their number follows the square root of the work in hand.
    const wanted = Math.min(this.threads, 1 + Math.floor(Math.sqrt((this.waitingSize + this.runningSize) / 2_000)));
    while (!this.closed && this.lanes.length < wanted) this.lanes.push(this.addLane());
    while (this.idle.length > 0) {
      const jobs = this.takeBatch();
      if (jobs.length === 0) return;
      void this.run(this.idle.pop()!, jobs);
    }
  }

  private async addLane(): Promise<Lane | undefined> {
    // If the folder has been replaced since the first lane loaded it, that lane carries on alone.
    const lane = await this.start().catch(() => undefined);
    if (lane) this.release(lane);
    return lane;
  }

  private release(lane: Lane): void {
    this.idle.push(lane);
    this.dispatch();
  }

  /** One lane's share of the queue, oldest first. Aborted jobs leave the queue here. */
  private takeBatch(): Job[] {
    let room = Math.min(largestBatch, Math.max(jobSize, this.waitingSize / this.lanes.length));
    const batch: Job[] = [];
    this.queue = this.queue.filter((job) => {
      if (job.signal?.aborted) {
        job.reject(job.signal.reason);
      } else if (room > 0 && job.key === (batch[0] ?? job).key) {
        batch.push(job);
        room -= job.size;
      } else {
        return true;
      }
      this.waitingSize -= job.size;
      return false;
    });
    return batch;
  }

  private async run(lane: Lane, jobs: Job[]): Promise<void> {
    const size = jobs.reduce((sum, job) => sum + job.size, 0);
    const abandoned = new Int32Array(new SharedArrayBuffer(4));
    const watch = setInterval(() => {
      if (this.closed || jobs.every((job) => job.signal?.aborted)) Atomics.store(abandoned, 0, 1);
    }, 50);
    this.runningSize += size;
    try {
      const texts = jobs.flatMap((job) => job.texts);
      const translations = await lane.run("translate", { texts, options: jobs[0].options, abandoned });
      let end = 0;
      for (const job of jobs) job.resolve(translations.slice(end, (end += job.texts.length)));
    } catch (error) {
      for (const job of jobs) job.reject(job.signal?.reason ?? (this.closed ? closedError() : error));
    }
    clearInterval(watch);
    this.runningSize -= size;
    this.release(lane);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const job of this.queue.splice(0)) job.reject(closedError());
    await Promise.all(
      this.lanes.splice(0).map(async (starting) => {
        const lane = await starting;
        await lane?.run("unload", undefined);
        await lane?.close();
      }),
    );
  }
}
