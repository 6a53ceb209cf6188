/** Runs steps on this machine, one at a time, reusing those that are finished and keeping to a time budget. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../system/atomic.js";
import { type Context, note } from "../../system/context.js";
import { explainFileError } from "../../system/errors.js";
import { Stopwatch } from "../../system/stopwatch.js";
import { beginStep, commitStep, findFinished, hashFolder, readRecord, type StepRecord } from "./cache.js";
import { hashValue, type Input, mapFiles, type Output, type Step, type StepContext, type StepKind } from "./step.js";

export const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")) as {
  version: string;
};

/** At most this much working time goes uncounted when the process is killed. */
const clockSaveMilliseconds = 1000;

export interface FinishedStep<Result = unknown> extends StepRecord<Result> {
  folder: string;
  /** An earlier run did the work. */
  reused: boolean;
}

export class Executor {
  /** By step id, in the order in which they finished. */
  readonly finished = new Map<string, FinishedStep>();
  private readonly stopwatch = new Stopwatch();
  private earlierSeconds = 0;

  constructor(
    private readonly folder: string,
    private readonly kinds: Record<string, StepKind>,
    private readonly context: Context,
  ) {}

  /** Working time so far, with what earlier runs spent on the same steps. */
  get seconds(): number {
    return this.earlierSeconds + this.stopwatch.seconds;
  }

  /** Runs `steps`, each of which follows those it reads. Steps with a share divide the time up to `endSeconds`. */
  async runAll(steps: readonly Step[], endSeconds?: number): Promise<void> {
    for (const [index, step] of steps.entries()) {
      let seconds: number | undefined;
      if (step.share !== undefined && endSeconds !== undefined) {
        const shares = steps.slice(index).reduce((sum, { share = 0 }) => sum + share, 0);
        seconds = (Math.max(0, endSeconds - this.seconds) * step.share) / shares;
      }
      await this.run(step, seconds);
    }
  }

  async run<Result>(step: Step, seconds?: number): Promise<FinishedStep<Result>> {
    this.context.signal?.throwIfAborted();
    // The key holds what the inputs contain, not where they came from: when a step runs again and writes the same
    // bytes, the steps after it are still found.
    const settings = mapFiles(step.settings, (file) => this.locate(file).sha256);
    const key = hashValue([version, step.kind, this.kinds[step.kind].revision, settings]);
    const folder = join(this.folder, `${step.kind}-${key.slice(0, 16)}`);

    let finished = [...this.finished.values()].find((other) => other.folder === folder);
    if (!finished) {
      const record = await findFinished(folder, this.context);
      if (record) note(this.context, `${step.title}: done earlier`);
      this.earlierSeconds += record?.seconds ?? 0;
      finished = { ...(record ?? (await this.perform(step, settings, folder, seconds))), folder, reused: !!record };
    }
    this.finished.set(step.id, finished);
    return finished as FinishedStep<Result>;
  }

  /** Where a file is and what it holds. A folder's hash covers all of its files. */
  locate(file: Input | Output): Input {
    if ("path" in file) return file;
    const { folder, files } = this.finished.get(file.step)!;
    const inside = Object.entries(files).filter(([name]) => name.startsWith(`${file.name}/`));
    if (!Object.hasOwn(files, file.name) && inside.length === 0) throw new Error(`${file.step} wrote no ${file.name}`);
    return { path: join(folder, file.name), sha256: files[file.name] ?? hashValue(Object.fromEntries(inside)) };
  }

  private async perform(step: Step, settings: unknown, folder: string, seconds?: number): Promise<StepRecord> {
    const folders = await beginStep(folder);
    const clockPath = join(folders.scratch, "seconds.json");
    const before = (await readRecord<number>(clockPath)) ?? 0;
    const started = this.stopwatch.seconds;
    const spent = () => before + this.stopwatch.seconds - started;
    this.earlierSeconds += before;

    // A clock that cannot be saved is no reason to stop: the step's own next write reports a full disk.
    let saving = Promise.resolve();
    const saveClock = () => (saving = saving.then(() => writeAtomically(clockPath, `${spent()}`)).catch(() => {}));
    const timer = setInterval(() => void saveClock(), clockSaveMilliseconds);

    const time = seconds === undefined ? undefined : { seconds, secondsLeft: Math.max(0, seconds - before) };
    const context: StepContext = { ...this.context, ...folders, title: step.title, time };
    note(this.context, before > 0 ? `${step.title} (resumed)` : step.title);
    let result: unknown;
    try {
      const paths = mapFiles(step.settings, (file) => this.locate(file).path);
      result = await this.kinds[step.kind].run(paths as never, context);
    } catch (error) {
      throw explainFileError(error);
    } finally {
      clearInterval(timer);
      await saveClock();
    }
    const record = { title: step.title, settings, files: await hashFolder(folders.out), seconds: spent(), result };
    await commitStep(folder, folders, record);
    return record;
  }
}
