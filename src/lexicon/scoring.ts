/** How the kinds of evidence for a candidate are weighed against each other: one log-linear model for any language. */

/** Fitted by maximum likelihood to held-out related–low sentence pairs, in all language pairs and data sizes at once. */
export const weights = {
  /** What the learnt rewrite rules charge for it, in nats beyond their first choice. */
  spellingCost: -0.2,
  /** Edit similarity to the rules' first choice, from 0 to 1. */
  likeness: 5.55,
  /** For a word of the low-resource text: its length less that cost, since long words are not found by chance. */
  cognate: 0.44,
  /** How surely it is the translation of the word's stem with the word's ending respelled. */
  inflected: 4.9,
  /** It is the related word itself. */
  same: 1.77,
  /** It is the related word itself, times how surely that is a name. */
  name: 1.5,
  /** It occurs in the low-resource text. */
  attested: 1.19,
  /** For a word that does not: the letter model's opinion. */
  plausibility: 0.24,
  /** Log of how much rarer it is than the related word's frequency predicts. */
  rarer: -2.8,
  /** Log of how much commoner. */
  commoner: 0.79,
  /** The share of its occurrences that other related words already account for. */
  taken: -3.12,
  /** Mean log ratio by which it fits between the translated neighbours of the related word. */
  context: 2.84,
  /** Cosine of the mapped vectors. */
  cosine: 4.16,
  /** The inverse of its rank among the CSLS neighbours. */
  nearest: -1.73,
  /** By way of the pivot language: √P(low | related), and √(P(low | related) P(related | low)). */
  triangulated: 8.53,
  triangulatedMutually: 5.9,
  /** The same from direct pairs. */
  direct: 6.7,
  directMutually: 6.79,
  /** It is two words. */
  split: -0.1,
  /** It was put together from the translations of the related word's parts. */
  composed: 2.35,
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
