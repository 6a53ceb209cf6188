/** Reads the texts once, and keeps what every later round consults. */
import type { ParallelIds } from "../../align/corpus.js";
import type { Lines } from "../../corpus/lines.js";
import type { Pairs } from "../../corpus/parallel.js";
import type { Context } from "../../system/context.js";
import { rowCount, RowsBuilder } from "../../system/packed.js";
import type { Casing } from "../../text/casing.js";
import { LinkTable, linkUnits, triangulate } from "./links.js";
import { TextCounts } from "./text.js";

/** Each parallel corpus has its languages in the order of its name. Their sides count as text, too. */
export interface Texts {
  casings: { related: Casing; low: Casing; pivot: Casing };
  related?: Lines;
  low?: Lines;
  relatedPivot?: Pairs;
  pivotLow?: Pairs;
  relatedLow?: Pairs;
}

export interface Evidence {
  related: TextCounts;
  low: TextCounts;
  triangulated: LinkTable;
  direct: LinkTable;
}

export async function gatherEvidence(texts: Texts, context: Context): Promise<Evidence> {
  const [related, low, pivot] = (["related", "low", "pivot"] as const).map(
    (role) => new TextCounts(texts.casings[role]),
  );

  async function count(lines: Lines | undefined, text: TextCounts): Promise<void> {
    for await (const batch of lines ?? []) {
      context.signal?.throwIfAborted();
      for (const line of batch) text.add(line);
    }
  }

  async function link(pairs: Pairs | undefined, source: TextCounts, target: TextCounts, wanted: boolean) {
    const [sources, targets] = [new RowsBuilder(), new RowsBuilder()];
    for await (const batch of pairs ?? []) {
      context.signal?.throwIfAborted();
      for (const pair of batch) {
        sources.push(source.add(pair[0]));
        targets.push(target.add(pair[1]));
      }
    }
    const corpus: ParallelIds = { source: sources.finish(), target: targets.finish() };
    return wanted && rowCount(corpus.source) > 0 ? linkUnits(corpus, { source, target }, context) : new LinkTable();
  }

  const direct = await link(texts.relatedLow, related, low, true);
  const toPivot = await link(texts.relatedPivot, related, pivot, texts.pivotLow !== undefined);
  const fromPivot = await link(texts.pivotLow, pivot, low, texts.relatedPivot !== undefined);
  await count(texts.related, related);
  await count(texts.low, low);
  return { related, low, triangulated: triangulate(toPivot, fromPivot), direct };
}
