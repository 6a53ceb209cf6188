import { UserError } from "../system/errors.js";

/** A metric whose statistics add up over segments, so that a corpus can be streamed, resampled or tuned on. */
export interface Metric {
  readonly name: string;
  /** How many numbers `statistics` returns. */
  readonly size: number;
  /** The counts for one segment, against each of its references. */
  statistics(hypothesis: string, references: readonly string[]): number[];
  /** From 0 to 100, for the sum of any segments' statistics. */
  score(totals: ArrayLike<number>): number;
  /** The settings, in sacreBLEU's notation. Scores are comparable when their signatures are equal. */
  signature(referenceCount: number): string;
}

export interface Score {
  score: number;
  signature: string;
}

/** Whole translations of the test set, as in sacreBLEU: `references[set][line]`. */
export type ReferenceSets = readonly (readonly string[])[];

/** Each segment's statistics: [line][metric.size]. */
export function segmentStatistics(
  metric: Metric,
  hypotheses: readonly string[],
  references: ReferenceSets,
): number[][] {
  const remedy = "Give one list for each set of references, with one line for each hypothesis: references[set][line].";
  if (references.length === 0) throw new UserError("There are no references to score against.", { remedy });
  references.forEach((set, index) => {
    if (typeof set === "string") throw new UserError(`Reference set ${index + 1} is a string, not a list.`, { remedy });
    if (set.length !== hypotheses.length) {
      const problem = `The hypotheses have length ${hypotheses.length}, but reference set ${index + 1} has length ${set.length}.`;
      throw new UserError(problem, { remedy });
    }
  });
  return hypotheses.map((hypothesis, line) =>
    metric.statistics(
      hypothesis,
      references.map((set) => set[line]),
    ),
  );
}

export function addStatistics(totals: Float64Array, statistics: ArrayLike<number>): Float64Array {
  for (let index = 0; index < totals.length; index++) totals[index] += statistics[index];
  return totals;
}

export function corpusScore(metric: Metric, hypotheses: readonly string[], references: ReferenceSets): Score {
  const totals = segmentStatistics(metric, hypotheses, references).reduce(addStatistics, new Float64Array(metric.size));
  return { score: metric.score(totals), signature: metric.signature(references.length) };
}
