import { bleuMetric } from "../metrics/bleu.js";
import { Decoder } from "./decoder.js";
import type { PhraseModel } from "./model.js";
import { isUnspaced } from "../text/words.js";

/** One translation of a tuning sentence. */
export interface Candidate {
  text: string;
  features: Float32Array;
  statistics: number[];
}

/** The best translations of each source, with their BLEU statistics against its reference. */
export function listCandidates({
  model,
  pairs,
  count,
}: {
  model: PhraseModel;
  pairs: [string, string][];
  count: number;
}): Candidate[][] {
  const decoder = new Decoder(model);
  const [spaced, unspaced] = [bleuMetric(), bleuMetric({ tokenize: "char" })];
  return pairs.map(([source, reference]) => {
    const metric = isUnspaced(reference) ? unspaced : spaced;
    return decoder
      .decode(source, count)
      .map((found) => ({ ...found, statistics: metric.statistics(found.text, [reference]) }));
  });
}
