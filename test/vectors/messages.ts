import type { ProgressEvent } from "../../src/system/context.js";

/** A listener, and the messages of one type that it has heard. */
export function messagesOf(type: "note" | "warning") {
  const messages: string[] = [];
  const onProgress = (event: ProgressEvent) => void (event.type === type && messages.push(event.message));
  return { messages, onProgress };
}
