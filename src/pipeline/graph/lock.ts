/**
 * One run at a time in a folder. Each contender leaves a file named after itself and then looks for others, so
 * clearing away a dead process's file can never race with a live one.
 */
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import { explainFileError, UserError } from "../../system/errors.js";
import { hash } from "../../system/random.js";

const heartbeatMilliseconds = 5000;
/** A process on another machine cannot be asked, so it counts as dead after this much silence. */
const silenceMilliseconds = 30_000;
const host = String(hash(hostname()));

function isRunning(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/**
 * When a process started, where the system says so. In a container a killed process may linger unreaped, and numbers
 * are soon used again, so that a number alone would keep a dead lock alive.
 */
async function startOf(processId: number): Promise<string> {
  const status = await readFile(`/proc/${processId}/stat`, "utf8").catch(() => undefined);
  const fields = status?.slice(status.lastIndexOf(")") + 2).split(" ");
  return !fields ? "0" : fields[0] === "Z" ? "ended" : fields[19];
}

async function isHeld(folder: string, name: string): Promise<boolean> {
  const [owner, processId, start] = name.split("-");
  const touched = (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs ?? 0;
  if (owner !== host) return Date.now() - touched < silenceMilliseconds;
  const sinceBoot = touched > Date.now() - uptime() * 1000;
  return sinceBoot && isRunning(Number(processId)) && [start, "0"].includes(await startOf(Number(processId)));
}

/** Does `work` while holding the lock that lives in `folder`. */
export async function withLock<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  const name = `${host}-${process.pid}-${await startOf(process.pid)}-${randomUUID().slice(0, 8)}.lock`;
  const path = join(folder, name);
  const touch = () => void utimes(path, new Date(), new Date()).catch(() => {});
  const heartbeat = setInterval(touch, heartbeatMilliseconds);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(path, "");
    for (const other of await readdir(folder)) {
      if (other === name || !/^(\d+-){3}\w+\.lock$/.test(other)) continue;
      if (await isHeld(folder, other)) {
        throw new UserError(`Another run (process ${other.split("-")[1]}) is using this folder.`, {
          file: join(folder, other),
          remedy: "Wait for it to end, stop it, or choose another --out.",
        });
      }
      await rm(join(folder, other), { force: true });
    }
    return await work();
  } catch (error) {
    throw explainFileError(error);
  } finally {
    clearInterval(heartbeat);
    await rm(path, { force: true }).catch(() => {});
  }
}
