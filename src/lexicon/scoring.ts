/** How the kinds of evidence for a candidate are weighed against each other: one log-linear model for any language. */

/** Fitted by maximum likelihood to held-out related–low sentence pairs, in all language pairs and data sizes at once. */
export const weights = {
  /** What the learnt rewrite rules charge for it, in nats beyond their first choice. */
  spellingCost: -0.45,
  /** Edit similarity to the rules' first choice, from 0 to 1. */
  likeness: 2,
  /** It is the related word itself. */
  same: 0,
  /** It is the related word itself, times how surely that is a name. */
  name: 3,
  /** It occurs in the low-resource text. */
  attested: 1.5,
  /** For a word that does not: the letter model's opinion. */
  plausibility: 0.2,
  /** Log of how much rarer it is than the related word's frequency predicts. */
  rarer: -0.8,
  /** Log of how much commoner. */
  commoner: -0.1,
  /** The share of its occurrences that other related words already account for. */
  taken: -1,
  /** Mean log ratio by which it fits between the translated neighbours of the related word. */
  context: 2,
  /** Cosine of the mapped vectors. */
  cosine: 1,
  /** The inverse of its rank among the CSLS neighbours. */
  nearest: 1.5,
  /** Square roots of P(low | related) and P(related | low), by way of the pivot language. */
  triangulated: 3,
  triangulatedBack: 2,
  /** The same from direct pairs. */
  direct: 5,
  directBack: 2,
  /** It is two words. */
  split: -1.5,
  /** It was put together from the translations of the related word's parts. */
  composed: 1,
};

export type Features = Record<keyof typeof weights, number>;

const names = Object.keys(weights) as (keyof Features)[];

export const noFeatures: Features = { ...weights };
for (const name of names) noFeatures[name] = 0;

/** The softmax of the candidates' weighted features, best first. */
export function rank<Item extends { features: Features; score: number }>(candidates: Item[]): Item[] {
  for (const candidate of candidates) {
    candidate.score = 0;
    for (const name of names) candidate.score += weights[name] * candidate.features[name];
  }
  const highest = candidates.sort((a, b) => b.score - a.score)[0].score;
  const total = candidates.reduce((sum, candidate) => sum + (candidate.score = Math.exp(candidate.score - highest)), 0);
  for (const candidate of candidates) candidate.score /= total;
  return candidates;
}

const mostAlternatives = 5;
const leastAlternativeScore = 0.02;

/** The best of ranked candidates, and those others that context might yet prefer. */
export function worthKeeping<Item extends { score: number }>(ranked: Item[]): Item[] {
  return ranked.filter(
    ({ score }, place) => place === 0 || (place < mostAlternatives && score >= leastAlternativeScore),
  );
}
