/** Times whole processes, from start to exit. Peak memory and processor time are read from /proc, on Linux only. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

export interface Measurement {
  seconds: number;
  processorSeconds: number;
  megabytes: number;
  output: string;
}

export interface Bench {
  /** A path in the data folder. */
  data(name: string): string;
  /** A path in a temporary folder. */
  scratch(name: string): string;
  threads: number;
  /** How many times each pair of programs takes turns. The median counts. */
  rounds: number;
  /** A neural Galician–English model, if one was named. */
  model?: string;
}

export async function measure(command: string[], environment: Record<string, string> = {}): Promise<Measurement> {
  const began = performance.now();
  const child = spawn(command[0], command.slice(1), { env: { ...process.env, ...environment } });
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (chunk) => chunks[stream].push(chunk));
  child.stdin.end();
  let [kilobytes, ticks] = [0, 0];
  const watch = setInterval(() => {
    if (!existsSync(`/proc/${child.pid}`)) return;
    const [status, stat] = ["status", "stat"].map((name) => readFileSync(`/proc/${child.pid}/${name}`, "utf8"));
    kilobytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? kilobytes);
    const [user, system] = stat.split(") ")[1].split(" ").slice(11);
    ticks = Number(user) + Number(system);
  }, 50);
  const [code] = await once(child, "close").finally(() => clearInterval(watch));
  const seconds = (performance.now() - began) / 1000;
  if (code !== 0) throw new Error(`${command.join(" ")} failed:\n${Buffer.concat(chunks.stderr)}`);
  const output = Buffer.concat(chunks.stdout).toString();
  return { seconds, processorSeconds: ticks / 100, megabytes: kilobytes / 1024, output };
}

const commandPath = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** Flags from an object, as in `--width 128`. */
export const flags = (settings: Record<string, string | number | string[]>): string[] =>
  Object.entries(settings).flatMap(([name, value]) => [`--${name}`, ...[value].flat().map(String)]);

export const kindred = (...words: string[]) => measure([process.execPath, commandPath, ...words]);

export async function scoreOf(translation: string, reference: string): Promise<{ bleu: number; chrf: number }> {
  const { bleu, chrf } = JSON.parse((await kindred("score", reference, "--input", translation, "--json")).output);
  return { bleu: bleu.score, chrf: chrf.score };
}

/** Whether a peer can be run. One that cannot is named, and left out. */
export function installed(...command: string[]): boolean {
  const { error, stderr } = spawnSync(command[0], command.slice(1), { encoding: "utf8" });
  const found = !error && !stderr.includes("ModuleNotFoundError");
  if (!found)
    console.log(`(${basename(command[0])} ${command.slice(1).join(" ")} does not run, so that peer is left out)`);
  return found;
}

export interface Figure {
  value: number;
  megabytes: number;
  remark?: string;
}

export const timeOf = ({ seconds, megabytes }: Measurement): Figure => ({ value: seconds, megabytes });

export const median = <Item>(items: Item[], key: (item: Item) => number): Item =>
  items.toSorted((a, b) => key(a) - key(b))[items.length >> 1];

export function describe({ value, megabytes, remark }: Figure, unit: string): string {
  const amount = `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
  return [amount, megabytes > 0 && `${Math.round(megabytes)} MB`, remark].filter(Boolean).join(", ");
}

/** Runs Kindred and its peer in turns, and prints a row. In seconds, less is better; in other units, more. */
export async function compare(
  title: string,
  { unit = "s", rounds }: { unit?: string; rounds: number },
  ours: () => Promise<Figure>,
  theirs: (() => Promise<Figure>) | false,
): Promise<void> {
  const sides = theirs ? [ours, theirs] : [ours];
  const figures = sides.map((): Figure[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [side, run] of sides.entries()) figures[side].push(await run());
  }
  const [own, peer] = figures.map((list) => median(list, ({ value }) => value));
  const ratio = peer && (unit === "s" ? peer.value / own.value : own.value / peer.value);
  const rest = peer ? `${describe(peer, unit)} | ${ratio.toFixed(2)}×` : " | ";
  console.log(`| ${title} | ${describe(own, unit)} | ${rest} |`);
}

export function linesIn(...paths: string[]): string[] {
  const textOf = (path: string) => (path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path));
  return paths.flatMap((path) => textOf(path).toString().replace(/\n$/, "").split("\n"));
}

export const textOf = (lines: string[]): string => `${lines.join("\n")}\n`;
