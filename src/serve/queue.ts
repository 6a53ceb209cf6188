import type { ServerResponse } from "node:http";
import { Refusal, type ServerLimits } from "./limits.js";

/** Bounds the work that has been accepted and not yet answered. The translators do the batching. */
export class Queue {
  requests = 0;
  private size = 0;

  constructor(private readonly limits: ServerLimits) {}

  /** Runs `work`, with a signal that aborts if the client leaves, or refuses it at once. */
  async admit<Result>(size: number, response: ServerResponse, work: (signal: AbortSignal) => Promise<Result>) {
    if (this.requests >= this.limits.queuedRequests || this.size >= this.limits.queuedSize) {
      throw new Refusal(429, "Too many requests are waiting. Try again in a moment.");
    }
    const controller = new AbortController();
    const abort = () => controller.abort();
    response.once("close", abort);
    this.requests++;
    this.size += size;
    try {
      return await work(controller.signal);
    } finally {
      this.requests--;
      this.size -= size;
      response.off("close", abort);
    }
  }
}
