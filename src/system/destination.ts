/** A file named with `--out` is replaced only if Kindred wrote it and nobody has changed it since. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "./atomic.js";
import { UserError } from "./errors.js";

/** A hidden file beside the output that holds its checksum. */
const receiptOf = (path: string) => join(dirname(path), `.${basename(path)}.kindred`);

async function checksum(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** Refuses a path at which writing would destroy something of the user's. Call it before long work. */
export async function checkDestination(path: string): Promise<void> {
  const status = await stat(path).catch(() => undefined);
  if (status === undefined) return;
  if (!status.isFile()) throw new UserError("This is not a plain file.", { file: path, remedy: "Name a file." });
  const receipt = await readFile(receiptOf(path), "utf8").catch(() => undefined);
  if (status.size === 0 || (receipt !== undefined && receipt === (await checksum(path)))) return;
  throw new UserError("This file would be replaced, and Kindred did not write it, or it was edited since.", {
    file: path,
    remedy: "Delete it or move it away, or choose another --out.",
  });
}

/** Checks `path`, has `write` fill it, and records that it is Kindred's. */
export async function writeDestination<Result>(path: string, write: () => Promise<Result>): Promise<Result> {
  await checkDestination(path);
  const result = await write();
  await writeAtomically(receiptOf(path), await checksum(path));
  return result;
}
