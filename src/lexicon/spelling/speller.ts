import { type Features, noFeatures } from "../scoring.js";
import type { KnownWords } from "./known-words.js";
import { likeness } from "./letters.js";
import type { SpellingModel } from "./model.js";

export interface SpeltCandidate {
  low: string;
  features: Features;
  score: number;
}

const [mostKnown, mostInvented] = [6, 4];

/**
 * The candidates for a lower-case word, with the features that spelling alone gives them: the word itself, its
 * respellings, and `others` that other evidence suggests. `nameShare` says how surely it is a name.
 */
export function spellCandidates(
  { model, known }: { model: SpellingModel; known: KnownWords },
  word: string,
  nameShare: number,
  others: Iterable<string> = [],
): SpeltCandidate[] {
  const respellings = model.respell(word);
  const invented = respellings.likeliest(mostInvented);
  const costs = new Map([...invented, ...respellings.among(known, mostKnown)]);
  for (const low of [word, ...others]) if (!costs.has(low)) costs.set(low, respellings.costOf(low));
  return Array.from(costs, ([low, spellingCost]) => {
    const features = { ...noFeatures, spellingCost };
    features.likeness = likeness(invented[0]?.[0] ?? word, low);
    features.same = low === word ? 1 : 0;
    features.name = features.same * nameShare;
    features.split = low.includes(" ") ? 1 : 0;
    features.attested = features.split || known.has(low) ? 1 : 0;
    if (!features.attested) features.plausibility = Math.min(0, known.plausibility(low));
    return { low, features, score: 0 };
  });
}
