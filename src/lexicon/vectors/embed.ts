import { readLines } from "../../corpus/lines.js";
import { checkDestination, writeDestination } from "../../system/destination.js";
import { writeVectors } from "./file.js";
import { trainVectors, type VectorOptions } from "./train.js";
import type { WordVectors } from "./vectors.js";

export interface EmbedOptions extends VectorOptions {
  /** A text file, plain or gzipped. */
  text: string;
  /** The `.vec` file to write. */
  out: string;
}

/** Trains word vectors on a text file and saves them. */
export async function embed(options: EmbedOptions): Promise<WordVectors> {
  await checkDestination(options.out);
  const vectors = await trainVectors(readLines(options.text), options);
  await writeDestination(options.out, () => writeVectors(options.out, vectors, options));
  return vectors;
}
