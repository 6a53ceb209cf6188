/** Words that a lexicon lacks are respelled by analogy with its rows. So the table is the whole model, edits and all. */
import { bestEntries, type Candidate, type LexiconEntry } from "./lexicon.js";
import { rank, worthKeeping } from "./scoring.js";
import { KnownWords } from "./spelling/known-words.js";
import { SpellingModel } from "./spelling/model.js";
import { spellCandidates } from "./spelling/speller.js";

/** Fewer cognates than this, as in a list written by hand, are no ground for changing other words. */
export const fewestCognates = 50;
export const mostCognates = 20_000;
export const confidentScore = 0.6;
/** A capital may only mark the start of a sentence, but an unseen word that has one is mostly a name. */
const nameShareOfCapitalized = 0.8;

export type Respeller = (word: string, capitalized: boolean) => Candidate[];

export function learnRespeller(entries: readonly LexiconEntry[]): Respeller {
  const cognates = [...bestEntries(entries).values()]
    .filter(({ score, evidence }) => score >= confidentScore && evidence.includes("spelling"))
    .slice(0, mostCognates);
  if (cognates.length < fewestCognates) return () => [];
  const attested = entries.filter(({ evidence }) => !evidence.includes("unattested"));
  const speller = {
    model: new SpellingModel(cognates.map(({ related, low }) => [related, low])),
    known: new KnownWords([...new Set(attested.map(({ low }) => low))].filter((low) => !low.includes(" "))),
  };
  return (word, capitalized) =>
    worthKeeping(rank(spellCandidates(speller, word, capitalized ? nameShareOfCapitalized : 0)));
}
