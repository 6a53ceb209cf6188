/**
 * Two related words that become one, such as a preposition and an article that contract. They show as a pair whose
 * word-by-word translation is missing from the low-resource text, beside a word there that nothing else accounts for.
 */
import type { LexiconEntry } from "../lexicon.js";
import { likeness } from "../spelling/letters.js";
import type { Round } from "./round.js";
import type { Unit } from "./text.js";

const mostPairs = 5000;
const mostSpareWords = 3000;
/** A pair must be expected this often for its absence to mean anything. */
const leastExpected = 6;
/** The word-by-word translation is missing if it has less than this share of its expected count. */
const missingShare = 0.25;
const leastLikeness = 0.5;
const leastExplained = 0.1;
const leastContext = 0.1;
const leastDirectShare = 0.4;

interface Merger {
  low: string;
  evidence: string[];
  strength: number;
}

export function findPhrases(round: Round): LexiconEntry[] {
  const { related, low, direct, triangulated, contextFit } = round.inputs;
  const spare = new Set(
    low.commonest(mostSpareWords).filter((word) => round.taken(word) < 0.7 && low.nameShare(word) < 0.5),
  );

  function mergerOf(pair: Unit, parts: string[], expected: number): Merger | undefined {
    const joined = [parts.join(""), related.textOf(pair).replace(" ", "")];
    const fit = contextFit.of(pair);
    let best: Merger | undefined;
    for (const word of spare) {
      if (low.countOf(word) < expected * missingShare) break;
      const text = low.words[word];
      if (!parts[0].includes(text[0]) || text.at(-1) !== joined[0].at(-1) || parts.includes(text)) continue;
      const alike = Math.max(...joined.map((whole) => likeness(whole, text)));
      // The pair must explain a fair part of the word, or any common word would do.
      if (alike < leastLikeness || expected < low.countOf(word) * leastExplained) continue;
      const context = fit(word);
      if (context < leastContext) continue;
      const strength = alike + triangulated.forward(pair, word) + context / 4;
      if (strength > (best?.strength ?? 0)) best = { low: text, evidence: ["merged"], strength };
    }
    return best;
  }

  function directOf(pair: Unit, missing: boolean): Merger | undefined {
    const [unit] = direct.best(pair, 1);
    if (unit === undefined || !low.isWords(unit)) return undefined;
    const strength = direct.forward(pair, unit);
    const sure = (unit >= 0 || missing) && direct.rows.get(pair)!.get(unit)! >= 3 && strength >= leastDirectShare;
    return sure ? { low: low.textOf(unit), evidence: ["direct"], strength } : undefined;
  }

  const pairs: Unit[] = [];
  for (let place = 0; place < related.bigrams.size; place++) {
    if (related.countOf(~place) * round.scale >= leastExpected || direct.rows.has(~place)) pairs.push(~place);
  }
  const entries: LexiconEntry[] = [];
  for (const pair of pairs.sort((a, b) => related.countOf(b) - related.countOf(a)).slice(0, mostPairs)) {
    const words = [related.firstOf(pair), related.lastOf(pair)];
    const parts = words.map((word) => round.translationOf(word) ?? "");
    if (parts.some((part) => part === "" || part.includes(" "))) continue;
    // A pair is rare for no deeper reason if one of its words is, as when the two texts differ in subject.
    const shares = words.map((word, index) => low.countOf(low.unitOf(parts[index])) / related.countOf(word));
    const expected = related.countOf(pair) * Math.min(round.scale, ...shares);
    const observed = low.countOf(low.unitOf(parts.join(" ")));
    const missing = expected >= leastExpected && observed < expected * missingShare;
    const merger = directOf(pair, missing) ?? (missing ? mergerOf(pair, parts, expected) : undefined);
    if (!merger || parts.includes(merger.low) || merger.low === parts.join(" ")) continue;
    spare.delete(low.unitOf(merger.low)!);
    const score = Math.max(0.55, Math.min(0.95, 1 - observed / expected || 0));
    entries.push(
      { related: related.textOf(pair), low: merger.low, score, evidence: merger.evidence },
      { related: related.textOf(pair), low: parts.join(" "), score: 1 - score, evidence: ["parts"] },
    );
  }
  return entries;
}
