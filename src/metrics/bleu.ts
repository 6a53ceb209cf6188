import { corpusScore, type Metric, type ReferenceSets, type Score } from "./metric.js";
import { clippedMatches, ngramCount, numberWords } from "./ngrams.js";
import { type TokenizerName, tokenizers } from "./tokenizers.js";

export interface BleuOptions {
  /** Default: `13a`. Use `zh` for Chinese, and `char` for other scripts that have no spaces. */
  tokenize?: TokenizerName;
  lowercase?: boolean;
  /** `exp`, the default, gives an order with no match half a match, the next a quarter. With `none` it scores 0. */
  smooth?: "exp" | "none";
}

/** The BLEU of Xia et al. 2019: Moses tokens, then the formula of `multi-bleu.perl`. */
export const paperBleuOptions: BleuOptions = { tokenize: "moses", smooth: "none" };

const orders = [1, 2, 3, 4];

/** Ties go to the shorter. */
function closestLength(length: number, candidates: number[]): number {
  return candidates.sort((a, b) => Math.abs(a - length) - Math.abs(b - length) || a - b)[0];
}

/** Statistics: hypothesis length, reference length, the matches of orders 1 to 4, the n-grams of orders 1 to 4. */
export function bleuMetric({ tokenize = "13a", lowercase = false, smooth = "exp" }: BleuOptions = {}): Metric {
  const words = (line: string) => tokenizers[tokenize](lowercase ? line.toLowerCase() : line);
  return {
    name: "BLEU",
    size: 2 + 2 * orders.length,

    statistics(hypothesis, references) {
      const [ours, theirs] = numberWords(words(hypothesis), references.map(words));
      const referenceLengths = theirs.map((reference) => reference.length);
      return [
        ours.length,
        closestLength(ours.length, referenceLengths),
        ...clippedMatches(ours, theirs, orders.length),
        ...orders.map((order) => ngramCount(ours.length, order)),
      ];
    },

    score(totals) {
      if (totals[2] === 0) return 0;
      let logPrecision = 0;
      let consolation = smooth === "exp" ? 1 : 0;
      for (const order of orders) {
        const matches = totals[1 + order];
        const ngrams = totals[1 + orders.length + order];
        if (ngrams === 0) return 0;
        if (matches === 0) consolation /= 2;
        logPrecision += Math.log((matches || consolation) / ngrams) / orders.length;
      }
      const logBrevityPenalty = Math.min(0, 1 - totals[1] / totals[0]);
      return 100 * Math.exp(logBrevityPenalty + logPrecision);
    },

    signature: (referenceCount) =>
      `nrefs:${referenceCount}|case:${lowercase ? "lc" : "mixed"}|eff:no|tok:${tokenize}|smooth:${smooth}`,
  };
}

/**
 * Corpus BLEU (Papineni et al. 2002) of detokenized text, equal to sacreBLEU's.
 *
 * @example
 * bleu(["The cat sat down."], [["The cat sat down."]]); // { score: 100, signature: "nrefs:1|case:mixed|..." }
 */
export function bleu(hypotheses: readonly string[], references: ReferenceSets, options?: BleuOptions): Score {
  return corpusScore(bleuMetric(options), hypotheses, references);
}
