import type { Readable, Writable } from "node:stream";
import { type Lines, readLines, readStreamLines, writeLines } from "../corpus/lines.js";
import type { Context } from "../system/context.js";
import { writeDestination } from "../system/destination.js";
import { readLexicon } from "./file.js";
import { Substituter } from "./substitute.js";

export interface SubstituteOptions<Input = string, Out = string> extends Pick<Context, "signal" | "onProgress"> {
  /** A TSV, CSV or xlsx file. */
  lexicon: string;
  /** Related-language text. */
  input: Input;
  out: Out;
  /** Leaves the words that the lexicon lacks as they are, instead of respelling them. */
  listedOnly?: boolean;
}

/** Waits for a slow reader, and stops once the reader has gone. */
async function print(lines: Lines, out: Writable): Promise<void> {
  for await (const batch of lines) {
    if (await new Promise((written) => out.write(`${batch.join("\n")}\n`, written))) return;
  }
}

export async function substituteFile(options: SubstituteOptions<string | Readable, string | Writable>) {
  const { input, out } = options;
  const substituter = new Substituter(await readLexicon(options.lexicon), options);
  const exact = { exact: true };
  const text = typeof input === "string" ? readLines(input, exact) : readStreamLines(input, "standard input", exact);
  const output = substituter.lines(text, options);
  await (typeof out === "string" ? writeDestination(out, () => writeLines(out, output)) : print(output, out));
  return substituter.counts;
}
