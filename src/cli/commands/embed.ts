import type { Command } from "commander";
import type { EmbedOptions } from "../../lexicon/vectors/embed.js";
import { positiveInteger, seedOption, threadsOption } from "../options.js";
import { withProgress } from "../progress.js";

export function register(program: Command): void {
  program
    .command("embed")
    .description("Train word vectors: skip-gram with character n-grams")
    .argument("<text>", "one sentence a line, plain or gzipped")
    .requiredOption("--out <file>", "the vectors, in fastText's text format")
    .option("--language <code>", "the text's language, which decides how it is put in lower case")
    .option("--dimensions <n>", "numbers in a vector (default: 128)", positiveInteger)
    .option("--epochs <n>", "passes over the text (default: 5)", positiveInteger)
    .option("--min-count <n>", "rarer words get no vector (default: 3)", positiveInteger)
    .option("--negatives <n>", "negative samples (default: 10)", positiveInteger)
    .option("--max-words <n>", "keep only the most frequent words (default: 200000)", positiveInteger)
    .option("--max-tokens <n>", "train on at most this many tokens, over all epochs", positiveInteger)
    .addOption(seedOption())
    .addOption(threadsOption())
    .action(async (text: string, flags: Omit<EmbedOptions, "text">) => {
      const { embed } = await import("../../lexicon/vectors/embed.js");
      const { words, dimensions } = await withProgress((context) => embed({ text, ...flags, ...context }));
      console.error(`Wrote ${words.length} vectors of ${dimensions} dimensions to ${flags.out}.`);
    });
}
