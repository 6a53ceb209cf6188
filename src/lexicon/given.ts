/** The user's own word list, which wins over anything learnt. */
import type { Casing } from "../text/casing.js";
import { splitWords } from "../text/words.js";
import type { LexiconEntry } from "./lexicon.js";

/** `given` first, then the learnt entries that neither compete with it nor hide one of its words inside a phrase. */
export function withGiven(learnt: LexiconEntry[], given: LexiconEntry[], casing: Casing): LexiconEntry[] {
  const keys = new Set(given.map(({ related }) => splitWords(casing.lower(related)).join(" ")));
  const overruled = ({ related }: LexiconEntry) =>
    keys.has(related) || related.split(" ").some((word) => keys.has(word));
  const own = given.map((entry) => ({ ...entry, evidence: [...new Set(["user", ...entry.evidence])] }));
  return [...own, ...learnt.filter((entry) => !overruled(entry))];
}
