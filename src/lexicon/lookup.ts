import { type Casing, casingOfText } from "../text/casing.js";
import { splitWords } from "../text/words.js";
import type { Candidate, Lexicon } from "./lexicon.js";

/** A lexicon arranged for finding the candidates of a word. */
export class LexiconLookup {
  readonly relatedCasing: Casing;
  readonly lowCasing: Casing;
  /** By related tokens joined with single spaces, best first. */
  private readonly listed = new Map<string, Candidate[]>();
  private readonly longestFrom = new Map<string, number>();

  constructor({ entries, relatedLanguage, lowLanguage }: Lexicon) {
    this.relatedCasing = casingOfText(
      entries.map((entry) => entry.related),
      relatedLanguage,
    );
    this.lowCasing = casingOfText(
      entries.map((entry) => entry.low),
      lowLanguage,
    );
    for (const entry of entries) {
      const tokens = splitWords(entry.related);
      const key = tokens.join(" ");
      const candidates = this.listed.get(key);
      if (candidates) candidates.push(entry);
      else this.listed.set(key, [entry]);
      if (tokens.length < 2) continue;
      const first = this.relatedCasing.lower(tokens[0]);
      this.longestFrom.set(first, Math.max(tokens.length, this.longestPhrase(first)));
    }
    for (const candidates of this.listed.values()) candidates.sort((a, b) => b.score - a.score);
  }

  /** How many tokens the longest entry that starts with this lower-case token has; at least 1. */
  longestPhrase(first: string): number {
    return this.longestFrom.get(first) ?? 1;
  }

  /**
   * The candidates, best first, for one token or for several joined by single spaces. Pass them in the case they have
   * in the text. With no candidates, the text stays as it is.
   */
  candidates(phrase: string): readonly Candidate[] {
    return this.listed.get(phrase) ?? this.listed.get(this.relatedCasing.lower(phrase)) ?? [];
  }
}
