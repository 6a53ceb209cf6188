import { type Command, Option } from "commander";
import { positiveInteger, threadsOption } from "../options.js";
import { withProgress } from "../progress.js";

export function register(program: Command): void {
  program
    .command("translate")
    .description("translate text, one line out for each line in")
    .argument("<model>", "model folder")
    .argument("[file]", "what to translate (default: standard input)")
    .option("--out <file>", "where to write (default: standard output)")
    .option("--beam <n>", "hypotheses kept at each step; 1 is greedy search", positiveInteger)
    .addOption(new Option("--precision <kind>", "a neural model's arithmetic").choices(["int8", "fp32"]))
    .addOption(threadsOption())
    .action((model: string, file: string | undefined, flags: { out?: string; beam?: number; threads?: number }) =>
      withProgress(async ({ signal }) => {
        const { loadTranslator } = await import("../../translate/translator.js");
        const { readLines, readStreamLines, writeLines } = await import("../../corpus/lines.js");
        const translator = await loadTranslator(model, flags);
        async function* output() {
          const lines = file ? readLines(file) : readStreamLines(process.stdin, "standard input");
          for await (const batch of translator.translateLines(lines, { beam: flags.beam, signal }))
            yield batch.map(({ text }) => text);
        }
        try {
          if (flags.out) await writeLines(flags.out, output());
          else for await (const batch of output()) process.stdout.write(`${batch.join("\n")}\n`);
        } finally {
          await translator.close();
        }
      }),
    );
}
