/** Each operation through the command line and through the library, on a small and on a large input. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as library from "../dist/index.js";
import { type Bench, flags, kindred, linesIn, textOf } from "./measure.js";
import { modelOf } from "./translation.js";

const corpora = [
  { az: "train.az-en.az", en: "train.az-en.en" },
  { tr: "train.tr-en.tr", en: "train.tr-en.en" },
];

/** The first lines of the Azerbaijani corpora as a project, and a tenth as many Galician lines to translate. */
function writeInput(bench: Bench, lines: number): (name: string) => string {
  const folder = bench.scratch(`interfaces-${lines}`);
  mkdirSync(join(folder, "data"), { recursive: true });
  const path = (name: string) => join(folder, name);
  for (const name of corpora.flatMap(Object.values) as string[]) {
    writeFileSync(path(`data/${name}`), textOf(linesIn(bench.data(`az/${name}`)).slice(0, lines)));
  }
  writeFileSync(
    path("data/kindred.yaml"),
    JSON.stringify({ source: "az", target: "en", related: "tr", train: corpora }),
  );
  writeFileSync(path("text.gl"), textOf(linesIn(bench.data("gl/mono.gl.gz")).slice(0, lines / 10)));
  return path;
}

/** The command's words, and the library's call, for the same work. */
type Operation = (out: string) => [words: string[], call: () => Promise<unknown>];

function operationsOn(path: (name: string) => string, model: string): Record<string, Operation> {
  const [project, source, target] = ["kindred.yaml", corpora[1].tr!, corpora[1].en].map((name) => path(`data/${name}`));
  const [lexicon, input, pairs] = [path("command-lexicon.tsv"), path("text.gl"), [{ source, target }]];
  const files = [path("data/train.*")];
  return {
    init: (out) => [[...files, "--out", `${out}.yaml`], () => library.init({ files, out: `${out}.yaml` })],
    check: () => [[project], () => library.check({ project })],
    lexicon: (out) => [[project, "--out", `${out}.tsv`], () => library.lexicon({ project, out: `${out}.tsv` })],
    substitute: (out) => [[lexicon, source, "--out", out], () => library.substitute({ lexicon, input: source, out })],
    embed: (out) => [[source, "--out", out], () => library.embed({ text: source, out })],
    score: () => [[target, "--input", source], () => library.score({ input: source, references: [target] })],
    "train --steps 10": (out) => [
      flags({ source, target, out }),
      () => library.train({ corpora: pairs, steps: 10, out }),
    ],
    "train --arch phrase": (out) => [
      flags({ source, target, out }),
      () => library.trainPhrases({ corpora: pairs, out }),
    ],
    "augment --row phrase": (out) => [[project, "--out", out], () => library.augment({ project, row: "phrase", out })],
    "run --row phrase": (out) => [[project, "--out", out], () => library.run({ project, row: "phrase", out })],
    "experiment --rows 1 --steps 10": (out) => [
      [project, "--out", out],
      () => library.experiment({ project, rows: [1], steps: 10, out }),
    ],
    translate: (out) => [[model, input, "--out", out], () => library.translateFile({ model, input, out })],
    "export --format onnx": (out) => [[model, "--out", out], () => library.exportModel({ model, format: "onnx", out })],
  };
}

async function secondsOf(work: () => Promise<unknown>): Promise<string> {
  const began = performance.now();
  await work();
  return ((performance.now() - began) / 1000).toPrecision(3);
}

export async function interfaces(bench: Bench): Promise<void> {
  const model = await modelOf(bench);
  for (const lines of [500, 20_000]) {
    const path = writeInput(bench, lines);
    for (const [command, operation] of Object.entries(operationsOn(path, model))) {
      const name = command.replaceAll(" ", "");
      const [[words], [, call]] = [operation(path(`command-${name}`)), operation(path(`library-${name}`))];
      const times = [await secondsOf(() => kindred(...command.split(" "), ...words)), await secondsOf(call)];
      console.log(`| \`${command}\`, ${lines} lines | ${times[0]} s, or ${times[1]} s in the library | | |`);
    }
  }
}
