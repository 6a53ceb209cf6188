import type { Context, ProgressEvent } from "../system/context.js";

const barWidth = 24;
const redrawMilliseconds = 100;
const logMilliseconds = 15_000;

function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Shows events on standard error: one redrawn bar on a terminal, and an occasional plain line elsewhere. */
function display(): { show: (event: ProgressEvent) => void; clear: () => void } {
  const terminal = process.stderr.isTTY;
  const tasks = new Map<string, { started: number; firstFraction: number; shown: number }>();
  const clear = () => void (terminal && process.stderr.write("\r\x1b[K"));

  function show(event: ProgressEvent): void {
    if (event.type !== "progress") {
      clear();
      console.error(event.type === "warning" ? `warning: ${event.message}` : event.message);
      return;
    }
    const now = performance.now();
    const task = tasks.get(event.task) ?? { started: now, firstFraction: event.fraction, shown: now };
    tasks.set(event.task, task);
    if (event.fraction >= 1) {
      tasks.delete(event.task);
      clear();
      if (now - task.started > 1000) console.error(`${event.task}: done in ${duration(now - task.started)}`);
    } else if (now - task.shown >= (terminal ? redrawMilliseconds : logMilliseconds)) {
      task.shown = now;
      const gained = event.fraction - task.firstFraction;
      const left = gained > 0 && `${duration(((now - task.started) * (1 - event.fraction)) / gained)} left`;
      const status = [`${Math.floor(event.fraction * 100)}%`, left, event.detail].filter(Boolean).join(", ");
      const bar = "█".repeat(event.fraction * barWidth).padEnd(barWidth, "░");
      const line = `${event.task} ${bar} ${status}`.slice(0, process.stderr.columns - 1);
      process.stderr.write(terminal ? `\r${line}\x1b[K` : `${event.task}: ${status}\n`);
    }
  }
  return { show, clear };
}

/** Runs a command's work with progress shown. The first Ctrl-C aborts it cleanly; a second ends the process. */
export async function withProgress<Result>(work: (context: Context) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const { show, clear } = display();
  process.once("SIGINT", abort).once("SIGTERM", abort);
  try {
    return await work({ signal: controller.signal, onProgress: show });
  } finally {
    process.off("SIGINT", abort).off("SIGTERM", abort);
    clear();
  }
}
