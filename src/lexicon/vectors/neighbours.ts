import { setImmediate } from "node:timers/promises";
import { subtract } from "../../graph/arithmetic.js";
import { topK } from "../../graph/indexing.js";
import { matmul } from "../../graph/products.js";
import { compile } from "../../graph/runtime.js";
import { advance, type Context, threadsOf } from "../../system/context.js";
import { tableOf, type WordVectors } from "./vectors.js";

/** For each word of one language, its `count` nearest in another, the best first. Ties go to the more frequent. */
export interface Neighbours {
  count: number;
  /** Word numbers: [word, count] */
  words: Int32Array;
  /** [word, count] */
  scores: Float32Array;
}

/** The similarities are made a block at a time and never stored. */
const similaritiesInBlock = 2 ** 22;
const fewestRowsInBlock = 64;
/** CSLS's K. */
const neighbourhood = 10;

export interface SearchOptions extends Context {
  /** Shows progress under this name. */
  task?: string;
}

/** The words of `to` with the highest dot product, less their `penalties`, for each word of `from`. */
export async function nearest(
  from: WordVectors,
  to: WordVectors,
  count: number,
  { penalties, task, ...context }: SearchOptions & { penalties?: Float32Array } = {},
): Promise<Neighbours> {
  count = Math.min(count, to.words.length);
  const program = await compile(threadsOf(context), (graph) => {
    const queries = graph.input("queries", "float32", ["from", from.dimensions]);
    const keys = graph.input("keys", "float32", ["to", to.dimensions]);
    const products = matmul(queries, keys, { transposeB: true });
    return topK(penalties ? subtract(products, graph.input("penalties", "float32", ["to"])) : products, count);
  });
  const total = from.words.length;
  const result = { count, words: new Int32Array(total * count), scores: new Float32Array(total * count) };
  const fixed = { keys: tableOf(to), ...(penalties && { penalties: { data: penalties, shape: [penalties.length] } }) };
  const blockRows = Math.max(fewestRowsInBlock, Math.floor(similaritiesInBlock / to.words.length));
  try {
    for (let start = 0; start < total; start += blockRows) {
      await setImmediate(undefined, { signal: context.signal });
      if (task) advance(context, task, start / total);
      const { values, indices } = await program.run({ ...fixed, queries: tableOf(from, start, start + blockRows) });
      result.scores.set(values.data as Float32Array, start * count);
      result.words.set(Array.from(indices.data as BigInt64Array, Number), start * count);
    }
  } finally {
    await program.release();
  }
  if (task) advance(context, task, 1);
  return result;
}

/** Half of each word's mean cosine to its neighbourhood. */
function hubPenalties({ count, scores }: Neighbours): Float32Array {
  const penalties = new Float32Array(scores.length / count);
  scores.forEach((score, index) => (penalties[Math.floor(index / count)] += score / count / 2));
  return penalties;
}

/**
 * The best `count` candidates in both directions between two spaces of mapped unit vectors, by CSLS (Conneau et al.
 * 2018): twice the cosine, less each word's mean cosine to its 10 nearest words of the other language.
 */
export async function cslsNeighbours(
  { related, low }: { related: WordVectors; low: WordVectors },
  count: number,
  { task, ...context }: SearchOptions = {},
): Promise<{ ofRelated: Neighbours; ofLow: Neighbours }> {
  const step = (number: number) => ({ ...context, task: task && `${task} (${number} of 4)` });
  const relatedPenalties = hubPenalties(await nearest(related, low, neighbourhood, step(1)));
  const lowPenalties = hubPenalties(await nearest(low, related, neighbourhood, step(2)));
  const ofRelated = await nearest(related, low, count, { ...step(3), penalties: lowPenalties });
  const ofLow = await nearest(low, related, count, { ...step(4), penalties: relatedPenalties });
  // A word's own penalty does not change its ranking, so the search left it out.
  const complete = (found: Neighbours, own: Float32Array) => ({
    ...found,
    scores: found.scores.map((score, index) => 2 * (score - own[Math.floor(index / found.count)])),
  });
  return { ofRelated: complete(ofRelated, relatedPenalties), ofLow: complete(ofLow, lowPenalties) };
}
