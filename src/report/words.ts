/** Measures of a test set by its words and their frequencies in training. */
import { readLines } from "../corpus/lines.js";
import { isWord, splitWords } from "../text/words.js";
import type { Bucket, SystemResult } from "./results.js";

export type WordCounts = Map<string, number>;

export const wordsOf = (line: string): string[] => splitWords(line).filter(isWord);

function tally(words: readonly string[], counts: WordCounts = new Map()): WordCounts {
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

export async function countWords(paths: readonly string[], signal?: AbortSignal): Promise<WordCounts> {
  const counts: WordCounts = new Map();
  for (const path of paths) {
    for await (const batch of readLines(path)) {
      signal?.throwIfAborted();
      for (const line of batch) tally(splitWords(line), counts);
    }
  }
  for (const token of counts.keys()) if (!isWord(token)) counts.delete(token);
  return counts;
}

function shareOf(words: readonly string[], holds: (word: string) => boolean): number | undefined {
  return words.length === 0 ? undefined : words.filter(holds).length / words.length;
}

/**
 * A word type is rare if its count in `base` is in the lowest tenth, and addressed if `added` lifts it out. Merely
 * copying a corpus lifts the words seen once, so the rate is also given for the words that `base` lacks.
 */
export function addressRate(
  test: readonly string[],
  base: WordCounts,
  added: readonly WordCounts[],
): SystemResult["addressRate"] {
  const threshold = Float64Array.from(base.values()).sort()[Math.ceil(base.size / 10) - 1] ?? 0;
  const before = (word: string) => base.get(word) ?? 0;
  const addressed = (word: string) =>
    added.reduce((sum, more) => sum + (more.get(word) ?? 0), before(word)) > threshold;
  const rare = [...new Set(test.flatMap(wordsOf))].filter((word) => before(word) <= threshold);
  const unseen = rare.filter((word) => !base.has(word));
  return { rare: shareOf(rare, addressed), unseen: shareOf(unseen, addressed) };
}

/** The share of the words in `lines` that related-language text has and real low-resource text lacks. */
export function relatedOnlyShare(lines: readonly string[], low: WordCounts, related: WordCounts): number {
  const isRelatedOnly = (word: string) => related.has(word) && !low.has(word) && !low.has(word.toLowerCase());
  return shareOf(lines.flatMap(wordsOf), isRelatedOnly) ?? 0;
}

const frequencyBuckets = [
  { label: "0", below: 1 },
  { label: "1–4", below: 5 },
  { label: "5–19", below: 20 },
  { label: "20–99", below: 100 },
  { label: "100–999", below: 1000 },
  { label: "1,000+", below: Infinity },
];

/** F1, from 0 to 100, of the words in each band of training frequency. */
export function accuracyByFrequency(
  hypotheses: readonly string[],
  references: readonly string[],
  training: WordCounts,
): Bucket[] {
  const totals = frequencyBuckets.map(({ label }) => ({ label, produced: 0, expected: 0, matched: 0 }));
  const totalOf = (word: string) =>
    totals[frequencyBuckets.findIndex(({ below }) => (training.get(word) ?? 0) < below)];
  hypotheses.forEach((hypothesis, line) => {
    const produced = tally(wordsOf(hypothesis));
    for (const [word, count] of produced) totalOf(word).produced += count;
    for (const [word, count] of tally(wordsOf(references[line]))) {
      totalOf(word).expected += count;
      totalOf(word).matched += Math.min(count, produced.get(word) ?? 0);
    }
  });
  return totals
    .filter(({ expected }) => expected > 0)
    .map(({ label, produced, expected, matched }) => ({
      label,
      size: expected,
      score: (200 * matched) / (produced + expected),
    }));
}
