/** The user's own word list, which wins over anything learnt. */
import type { Casing } from "../text/casing.js";
import { splitWords } from "../text/words.js";
import { bestEntries, type LexiconEntry } from "./lexicon.js";

/** `given` first, then the learnt entries that neither compete with it nor hide a word that it corrects in a phrase. */
export function withGiven(learnt: LexiconEntry[], given: LexiconEntry[], casing: Casing): LexiconEntry[] {
  const own = given.map((entry) => ({ ...entry, evidence: [...new Set(["user", ...entry.evidence])] }));
  const wanted = bestEntries(
    own.map((entry) => ({ ...entry, related: splitWords(casing.lower(entry.related)).join(" ") })),
  );
  const found = bestEntries(learnt);
  const corrected = (word: string) => wanted.has(word) && wanted.get(word)!.low !== found.get(word)?.low;
  return [...own, ...learnt.filter(({ related }) => !wanted.has(related) && !related.split(" ").some(corrected))];
}
