import type { Command } from "commander";
import { withProgress } from "../progress.js";

interface Flags {
  out?: string;
  listedOnly?: boolean;
}

export function register(program: Command): void {
  program
    .command("substitute")
    .description("rewrite related-language text word by word, one line out for each line in")
    .argument("<lexicon>", "a lexicon: TSV, CSV or xlsx")
    .argument("[file]", "the text (default: standard input)")
    .option("--out <file>", "where to write (default: standard output)")
    .option("--listed-only", "leave words that the lexicon lacks as they are, instead of respelling them")
    .action((lexicon: string, file: string | undefined, flags: Flags) =>
      withProgress(async ({ signal }) => {
        const { readLines, readStreamLines, writeLines } = await import("../../corpus/lines.js");
        const { readLexicon } = await import("../../lexicon/file.js");
        const { describeCounts, Substituter } = await import("../../lexicon/substitute.js");
        const substituter = new Substituter(await readLexicon(lexicon), flags);
        const exact = { exact: true };
        const input = file ? readLines(file, exact) : readStreamLines(process.stdin, "standard input", exact);
        const output = substituter.lines(input, { signal });
        if (flags.out) await writeLines(flags.out, output);
        else for await (const batch of output) process.stdout.write(`${batch.join("\n")}\n`);
        console.error(describeCounts(substituter.counts));
      }),
    );
}
