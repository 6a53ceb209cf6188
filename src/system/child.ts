/** The process that `backgroundRunner` starts. It does one operation, and aborts it if the caller disconnects or dies. */
import type { Operations } from "./background.js";
import type { ProgressEvent } from "./context.js";
import { explainFileError } from "./errors.js";

export interface Request {
  module: string;
  name: string;
  options: object;
}

export type Reply = { event: ProgressEvent } | { result: unknown } | { error: unknown };

// With a callback, sending to a caller that has gone is no error.
const send = (reply: Reply) => void process.send!(reply, () => {});

async function perform({ module, name, options }: Request): Promise<Reply> {
  const controller = new AbortController();
  process.once("disconnect", () => controller.abort());
  const context = { signal: controller.signal, onProgress: (event: ProgressEvent) => send({ event }) };
  try {
    const { operations } = (await import(`../${module}`)) as { operations: Operations };
    return { result: await operations[name]({ ...options, ...context } as never) };
  } catch (error) {
    return { error: explainFileError(error) };
  }
}

// A terminal sends Ctrl-C to the child too, but what it means is for the caller to decide.
process.on("SIGINT", () => {});
process.once("message", (request: Request) => void (process.connected && perform(request).then(send)));
