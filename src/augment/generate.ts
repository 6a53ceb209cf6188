/** The ways to generate synthetic text with a model (Edunov et al. 2018). */
import { Random } from "../system/random.js";
import { noisyWords } from "../text/noise.js";
import type { TranslateOptions } from "../translate/translation.js";
import type { Translator } from "../translate/translator.js";
import type { GenerationMethod } from "./recipes.js";

const beam = 5;
const blankRate = 0.1;
const filler = "_";

export const addNoise = (sentence: string, random: Random): string =>
  noisyWords(sentence.split(" "), blankRate, () => filler, random).join(" ");

function searchFor(method: GenerationMethod, seed: number): TranslateOptions {
  if (method === "sampling") return { sampling: { seed } };
  if (method === "top-10") return { sampling: { seed, topK: 10 } };
  return { beam: method === "greedy" ? 1 : beam };
}

export interface Generated {
  /** One for each sentence. A translation that is unfit to train on is left blank. */
  lines: string[];
  /** The reason for each that was. */
  faults: string[];
}

export async function generate(
  translator: Pick<Translator, "translate">,
  sentences: readonly string[],
  { method, seed, signal }: { method: GenerationMethod; seed: number; signal?: AbortSignal },
): Promise<Generated> {
  const translations = await translator.translate(sentences, { ...searchFor(method, seed), signal });
  const faults: string[] = [];
  const lines = translations.map(({ text, flags }, index) => {
    if (flags.length > 0) {
      faults.push(flags[0]);
      return "";
    }
    return method === "noisy-beam" && text !== "" ? addNoise(text, new Random(seed, "noise", sentences[index])) : text;
  });
  return { lines, faults };
}
