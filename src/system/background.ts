/**
 * Runs an operation in a child process. A thread would also free the caller's event loop, but a caller that exits
 * while one is inside ONNX Runtime is aborted, and a job that runs out of memory would take the caller with it.
 */
import { fork } from "node:child_process";
import { on, once } from "node:events";
import type { Context } from "./context.js";
import { UserError } from "./errors.js";
import type { Reply, Request } from "./child.js";

/** Options and results are plain data, except for `signal` and `onProgress`. */
export type Operations = Record<string, (options: never) => Promise<unknown>>;

/** For the `operations` that `module`, a path under `dist/`, exports. */
export function backgroundRunner<Known extends Operations>(module: string) {
  return <Name extends keyof Known & string>(name: Name, options: Parameters<Known[Name]>[0]) =>
    runInChild({ module, name, options }) as ReturnType<Known[Name]>;
}

async function runInChild({ module, name, options: given }: Request): Promise<unknown> {
  const { signal, onProgress, ...options } = given as Context;
  signal?.throwIfAborted();
  // The caller's own flags, such as --eval or --inspect, are not for the child.
  const child = fork(new URL("../../dist/system/child.js", import.meta.url), {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  try {
    child.send({ module, name, options } satisfies Request);
    for await (const [reply] of on(child, "message", { signal, close: ["exit"] }) as AsyncIterable<[Reply]>) {
      if ("result" in reply) return reply.result;
      if ("error" in reply) throw UserError.revive(reply.error);
      signal?.throwIfAborted();
      onProgress?.(reply.event);
    }
    throw new Error(`The process for ${name} ended early (${child.signalCode ?? `exit code ${child.exitCode}`}).`);
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    // The child takes this as an abort. Once it has exited, its work is saved and its folder is free.
    if (child.connected) child.disconnect();
    await exited;
  }
}
