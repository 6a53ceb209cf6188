import { setImmediate } from "node:timers/promises";
import { type Context, threadsOf } from "./context.js";
import { WorkerPool } from "./workers.js";

type Task = (input: never) => unknown;

/** Runs a module's functions over lists of short tasks: on this thread where one is enough, else on a pool. */
export class ShardRunner<Module extends Record<string, Task>> {
  private readonly pool?: WorkerPool<Module>;
  private readonly threads: number;

  /** `path` is where `module` lies under `dist/`. No more threads start than `mostTasks` can use. */
  constructor(
    private readonly module: Module,
    path: string,
    mostTasks: number,
    private readonly context: Context,
  ) {
    this.threads = Math.max(1, Math.min(threadsOf(context), mostTasks));
    if (this.threads > 1) this.pool = new WorkerPool(path, this.threads);
  }

  /** Yields the results in the order of `inputs`. */
  async *map<Name extends keyof Module & string>(
    name: Name,
    inputs: Iterable<Parameters<Module[Name]>[0]>,
  ): AsyncGenerator<Awaited<ReturnType<Module[Name]>>> {
    type Result = Awaited<ReturnType<Module[Name]>>;
    const running: Promise<Result>[] = [];
    for (const input of inputs) {
      await setImmediate(undefined, { signal: this.context.signal });
      if (!this.pool) {
        yield this.module[name](input) as Result;
        continue;
      }
      const task = this.pool.run(name, input);
      // A failure is reported when its turn comes.
      task.catch(() => undefined);
      running.push(task);
      if (running.length >= 2 * this.threads) yield await running.shift()!;
    }
    for (const task of running) yield await task;
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
