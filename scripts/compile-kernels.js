// Compiles each AssemblyScript file, src/**/NAME.as.ts, to dist/**/NAME.wasm, unless that is up to date.
import { statSync } from "node:fs";
import process from "node:process";
import { globSync } from "tinyglobby";

const flags = [
  ["-O3", "--noAssert", "--runtime", "stub", "--use", "abort="],
  ["--enable", "simd,threads", "--importMemory", "--sharedMemory", "--maximumMemory", "65536"],
].flat();

for (const source of globSync("src/**/*.as.ts")) {
  const target = source.replace(/^src/, "dist").replace(/\.as\.ts$/, ".wasm");
  if (statSync(target, { throwIfNoEntry: false })?.mtimeMs > statSync(source).mtimeMs) continue;
  const { main } = await import("assemblyscript/asc");
  const { error } = await main([source, "--outFile", target, ...flags], { stderr: process.stderr });
  if (error) process.exitCode = 1;
}
