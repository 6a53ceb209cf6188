import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { readLines } from "../../corpus/lines.js";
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
  const vectors = await trainVectors(readLines(options.text), options);
  await writeVectors(options.out, vectors, options);
  return vectors;
}
