/** Each command on a tenth of the paper's amount of text and on all of it: 2M lines a language, and 500K pairs. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Bench, describe, flags, kindred, linesIn, textOf } from "./measure.js";
import { galicianPairs } from "./training.js";

/** Repeats the text. Each repeat gives one word of every line a new ending, so that lines and words keep growing. */
function enlarged(lines: string[], count: number): string {
  const varied = (_: unknown, index: number) => {
    const [line, repeat] = [lines[index % lines.length], Math.floor(index / lines.length)];
    const ending = repeat.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)]);
    return repeat === 0 ? line : line.replace(/\p{Ll}{4,}/u, (word) => word + ending);
  };
  return textOf(Array.from({ length: count }, varied));
}

function commandsFor(bench: Bench, share: number): Record<string, string[]> {
  const folder = bench.scratch(`scale-${share}`);
  mkdirSync(folder);
  const path = (name: string) => join(folder, name);
  const { source, target } = galicianPairs(bench);
  for (const language of ["gl", "pt"]) {
    writeFileSync(path(`mono.${language}`), enlarged(linesIn(bench.data(`gl/mono.${language}.gz`)), 2e6 * share));
  }
  writeFileSync(path("pairs.pt"), enlarged(linesIn(source[1]), 5e5 * share));
  writeFileSync(path("pairs.en"), enlarged(linesIn(target[1]), 5e5 * share));
  const train = [
    { gl: source[0], en: target[0] },
    { pt: "pairs.pt", en: "pairs.en" },
  ];
  const project = { source: "gl", target: "en", related: "pt", train, monolingual: { gl: "mono.gl", pt: "mono.pt" } };
  writeFileSync(path("kindred.yaml"), JSON.stringify(project));
  const pairs = { source: path("pairs.pt"), target: path("pairs.en") };
  return {
    check: [path("kindred.yaml")],
    train: flags({ ...pairs, steps: 5, threads: 1, out: path("model") }),
    lexicon: [path("kindred.yaml"), "--out", path("lexicon.tsv")],
    substitute: [path("lexicon.tsv"), path("mono.pt"), "--out", path("converted.gl")],
    score: [path("pairs.en"), "--input", path("pairs.en")],
    embed: [path("mono.gl"), ...flags({ epochs: 1, out: path("gl.vec") })],
  };
}

/** In processor time, which does not depend on how much of a command's work is spread over the cores. */
export async function scale(bench: Bench): Promise<void> {
  const sizes = [0.1, 1].map((share) => commandsFor(bench, share));
  for (const command of Object.keys(sizes[0])) {
    const figures = [];
    for (const commands of sizes) {
      const { processorSeconds, megabytes } = await kindred(command, ...commands[command]);
      figures.push({ value: processorSeconds, megabytes });
    }
    const [small, large] = figures.map((figure) => describe(figure, "core-seconds"));
    const growth = (figures[1].value / figures[0].value).toFixed(1);
    console.log(`| \`${command}\` on a tenth, and on all | ${small}; ${large} | | ${growth}× |`);
  }
}
