import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A new folder holding `files`, removed after the test file has run. Returns a function from name to path. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kindred-"));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return (name = "") => join(folder, name);
}

export const commandPath = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** Runs the built command line. */
export function kindred(args: string[], input?: string | Uint8Array) {
  return spawnSync(process.execPath, [commandPath, ...args], { input, encoding: "utf8", maxBuffer: 2 ** 28 });
}
