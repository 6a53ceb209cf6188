/** The dictionary of Xia et al. 2019: words whose mapped vectors are each other's nearest neighbours. */
import { type Context, note } from "../system/context.js";
import { isWord } from "../text/words.js";
import type { Lexicon } from "./lexicon.js";
import { bestPairs, type Spaces } from "./vectors/neighbours.js";

export interface PaperLexiconOptions extends Context {
  /** Gives every related word its nearest word, whether or not that word returns the choice. */
  oneWay?: boolean;
}

/**
 * An entry's score is the cosine of its two words.
 *
 * @example
 * const [related, low] = [await readVectors("pt.vec"), await readVectors("gl.vec")];
 * const lexicon = await paperLexicon(await mapVectors({ related, low }));
 */
export async function paperLexicon(mapped: Spaces, options: PaperLexiconOptions = {}): Promise<Lexicon> {
  const pairs = await bestPairs(mapped, { ...options, task: "Finding nearest words" });
  const entries = pairs
    .filter((pair) => pair.mutual || options.oneWay)
    .map(({ related, low, cosine }) => ({
      related: mapped.related.words[related],
      low: mapped.low.words[low],
      score: Math.max(0, Math.min(1, cosine)),
      evidence: ["vectors"],
    }))
    // Numbers have like vectors, and to swap one for another would falsify the text.
    .filter(({ related, low }) => isWord(related) && isWord(low));
  note(options, `The dictionary covers ${entries.length} of the related language's ${pairs.length} words.`);
  return { entries };
}
