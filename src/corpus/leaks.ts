import { splitSentences } from "../text/sentences.js";
import { FingerprintSet, sentenceFingerprints } from "./fingerprint.js";
import { readLines } from "./lines.js";

/**
 * Recognises dev and test sentences in other text, whatever their case, spacing and punctuation, and also where they
 * are one sentence of a longer line. Text must be in NFC.
 *
 * @example
 * const leaks = await LeakFilter.load(data.heldOut);
 * const safe = pairs.filter((pair) => !pair.some((text) => leaks.has(text)));
 */
export class LeakFilter {
  private readonly fingerprints = new FingerprintSet();

  /** From a file with one held-out sentence on each line. */
  static async load(path: string): Promise<LeakFilter> {
    const filter = new LeakFilter();
    for await (const lines of readLines(path)) for (const line of lines) filter.add(line);
    return filter;
  }

  add(text: string): void {
    // Monolingual text is split into sentences, so a held-out line may be met there in parts.
    const fingerprints = [text, ...splitSentences(text)].flatMap(sentenceFingerprints);
    for (const fingerprint of fingerprints) this.fingerprints.add(fingerprint);
  }

  has(text: string): boolean {
    return sentenceFingerprints(text).some((fingerprint) => this.fingerprints.has(fingerprint));
  }
}
