/** The tools around the translator: word vectors and scoring. */
import { rmSync, writeFileSync } from "node:fs";
import { splitWords } from "../dist/text/words.js";
import { type Bench, compare, flags, installed, kindred, linesIn, measure, textOf, timeOf } from "./measure.js";

export async function vectors(bench: Bench): Promise<void> {
  const { data, scratch, threads } = bench;
  // fastText splits at spaces only, so both get text that is split already.
  const lines = linesIn(data("gl/mono.gl.gz")).map((line) => splitWords(line.toLowerCase()));
  const [text, out] = [scratch("words.txt"), scratch("words.vec")];
  writeFileSync(text, textOf(lines.map((words) => words.join(" "))));
  const ours = flags({ out, dimensions: 128, epochs: 5, negatives: 10, "min-count": 3, threads });
  const theirs = `-dim 128 -epoch 5 -neg 10 -minCount 3 -thread ${threads}`.split(" ");
  await compare(
    `Word vectors, ${(lines.flat().length / 1e6).toFixed(1)}M words, against fastText`,
    { rounds: 1 },
    async () => timeOf(await kindred("embed", text, ...ours)),
    installed("fasttext") &&
      (async () => {
        const output = scratch("fasttext");
        const result = await measure(["fasttext", "skipgram", "-input", text, "-output", output, ...theirs]);
        rmSync(`${output}.bin`);
        return timeOf(result);
      }),
  );
}

export async function scoring(bench: Bench): Promise<void> {
  const [reference, input] = [bench.scratch("reference.txt"), bench.scratch("input.txt")];
  const lines = linesIn(bench.data("gl/mono.en.gz")).slice(0, 100_000);
  const garbled = (line: string, index: number) => line.split(" ").filter((_, place) => (place + index) % 5 > 0);
  writeFileSync(reference, textOf(lines));
  writeFileSync(input, textOf(lines.map((line, index) => garbled(line, index).join(" "))));
  await compare(
    "BLEU and chrF of 100,000 lines, against sacreBLEU",
    bench,
    async () => timeOf(await kindred("score", reference, "--input", input)),
    installed("sacrebleu", "--version") &&
      (async () => timeOf(await measure(["sacrebleu", reference, "-i", input, "-m", "bleu", "chrf"]))),
  );
}
