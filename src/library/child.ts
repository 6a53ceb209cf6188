/** The process that `inBackground` starts. It does one operation, and aborts it if the caller disconnects or dies. */
import type { ProgressEvent } from "../system/context.js";
import { explainFileError } from "../system/errors.js";
import { type Operations, operations } from "./operations.js";

export interface Request {
  name: keyof Operations;
  options: object;
}

export type Reply = { event: ProgressEvent } | { result: unknown } | { error: unknown };

// With a callback, sending to a caller that has gone is no error.
const send = (reply: Reply) => void process.send!(reply, () => {});

async function perform({ name, options }: Request): Promise<Reply> {
  const controller = new AbortController();
  process.once("disconnect", () => controller.abort());
  const context = { signal: controller.signal, onProgress: (event: ProgressEvent) => send({ event }) };
  try {
    return { result: await operations[name]({ ...options, ...context } as never) };
  } catch (error) {
    return { error: explainFileError(error) };
  }
}

// A terminal sends Ctrl-C to the child too, but what it means is for the caller to decide.
process.on("SIGINT", () => {});
process.once("message", (request: Request) => void (process.connected && perform(request).then(send)));
