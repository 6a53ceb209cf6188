/** Fits the weights of src/lexicon/scoring.ts: they maximise the expected gain of each word's choice on held-out pairs. */
import { Matrix, solve } from "ml-matrix";
import type { Round } from "../dist/lexicon/induction/round.js";
import { type Features, weights } from "../dist/lexicon/scoring.js";
import { isWord, splitWords } from "../dist/text/words.js";

/** One related word's candidates. */
export type Example = { low: string; features: Features; gain: number }[];

const names = Object.keys(weights) as (keyof Features)[];
/** Only text far larger than the benchmark's gives vectors that could fix these. */
const unfitted = new Set(["cosine", "nearest"]);
const [steps, decay, damping] = [25, 0.3, 0.6];
/** A common word is in many references by chance, so a match counts against this many times its frequency. */
const chance = 10;
/** Where no candidate matches, the one nearest in spelling misleads a reader least. */
const likenessGain = 0.08;

/** 1 for the same word, and less for another form of it. */
function match(first: string, second: string): number {
  let shared = 0;
  while (shared < first.length && first[shared] === second[shared]) shared++;
  return first === second ? 1 : shared < 4 ? 0 : (0.7 * shared) / Math.max(first.length, second.length);
}

/** [reference place][output place]: how likely a link is, judging by the diagonal and by neighbours that agree. */
function linkChances(output: string[], reference: string[]): number[][] {
  const agree = (i: number, j: number) => (output[i] === reference[j] ? 8 : 1);
  return reference.map((_, j) => {
    const centre = ((j + 0.5) * output.length) / reference.length - 0.5;
    const row = output.map((_, i) => Math.exp(-Math.abs(i - centre) / 5) * agree(i - 1, j - 1) * agree(i + 1, j + 1));
    const total = row.reduce((sum, value) => sum + value, 8);
    return row.map((value) => value / total);
  });
}

/** A candidate gains by each reference word that it would explain better than chance and the other words do. */
export function examplesOf(round: Round, pairs: readonly (readonly string[])[]): Example[] {
  const { related, low } = round.inputs;
  const examples = new Map<string, { candidates: Example; count: number }>();
  function exampleOf(word: string) {
    const id = isWord(word) ? related.unitOf(word) : undefined;
    if (id !== undefined && !examples.has(word)) {
      examples.set(word, { candidates: round.candidatesOf(id).map((one) => ({ ...one, gain: 0 })), count: 0 });
    }
    return examples.get(word);
  }
  for (const pair of pairs) {
    const [source, reference] = [related, low].map(({ casing }, side) => splitWords(casing.lower(pair[side])));
    const output = source.map((word) => exampleOf(word)?.candidates[0].low ?? word);
    const links = linkChances(output, reference);
    const claims = reference.map((token, j) => output.map((word, i) => links[j][i] * match(word, token)));
    const rivals = reference.map((token, j) =>
      claims[j].reduce((sum, claim) => sum + claim, (chance * (low.countOf(low.unitOf(token)) + 0.5)) / low.total),
    );
    function gainOf(word: string, i: number): number {
      const gains = reference.map((token, j) => {
        const own = links[j][i] * match(word, token);
        return (match(word, token) * (0.5 + token.length / 12) * own) / (own + rivals[j] - claims[j][i]);
      });
      return Math.max(0, ...gains);
    }
    source.forEach((word, i) => {
      const example = exampleOf(word);
      if (!example) return;
      example.count++;
      for (const candidate of example.candidates) {
        const parts = candidate.low.split(" ");
        candidate.gain += likenessGain * candidate.features.likeness - 0.15 * (parts.length - 1);
        for (const part of parts) candidate.gain += gainOf(part, i);
      }
    });
  }
  // Without this, a few function words would decide the weights.
  return Array.from(examples.values(), ({ candidates, count }) =>
    candidates.map((one) => ({ ...one, gain: one.gain * Math.min(1, Math.sqrt(3 / count)) })),
  );
}

/** Damped Newton steps from the present weights, with the gain-weighted covariance of the features as curvature. */
export function fitWeights(examples: Example[]): Features {
  const fitted = { ...weights };
  const free = names.filter((name) => !unfitted.has(name));
  for (let step = 0; step < steps; step++) {
    const gradient = free.map((name) => -decay * fitted[name]);
    const curvature = Matrix.eye(free.length).mul(decay).to2DArray();
    for (const candidates of examples) {
      const odds = candidates.map(({ features }) =>
        Math.exp(names.reduce((sum, name) => sum + fitted[name] * features[name], 0)),
      );
      const total = odds.reduce((sum, value) => sum + value);
      const mean = (of: (candidate: Example[number]) => number) =>
        candidates.reduce((sum, candidate, place) => sum + (odds[place] / total) * of(candidate), 0);
      const [meanGain, means] = [mean(({ gain }) => gain), free.map((name) => mean(({ features }) => features[name]))];
      candidates.forEach(({ features, gain }, place) => {
        const pull = (odds[place] / total) * (gain - meanGain);
        if (Math.abs(pull) < 1e-4) return;
        const offsets = free.map((name, k) => features[name] - means[k]);
        offsets.forEach((offset, k) => {
          gradient[k] += pull * offset;
          for (let m = 0; m < free.length; m++) curvature[k][m] += damping * Math.abs(pull) * offset * offsets[m];
        });
      });
    }
    const change = solve(new Matrix(curvature), Matrix.columnVector(gradient)).to1DArray();
    free.forEach((name, k) => (fitted[name] += change[k]));
  }
  return fitted;
}
