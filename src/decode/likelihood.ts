/** Scores given translations of one source. Those that begin alike share the work on their common prefix. */
import { endId } from "../text/subwords.js";
import type { Prefix, Scorer } from "./search.js";

/** A token whose probability rounds to zero must not make a sum infinite. */
const leastProbability = 1e-12;

interface Branch extends Prefix {
  /** The places of the targets that begin with it. */
  followers: number[];
}

/** For each target, the log-probability of each of its tokens. The source and the targets end with the end token. */
export async function tokenLogProbabilities(
  scorer: Scorer,
  source: number[],
  targets: readonly number[][],
): Promise<number[][]> {
  const results = targets.map((): number[] => []);
  await scorer.start([source]);
  let branches: Branch[] = [{ token: endId, length: 0, score: 0, slot: 0, followers: [...targets.keys()] }];
  while (branches.length > 0) {
    const { count, probabilities } = await scorer.extend(branches);
    branches = branches.flatMap((parent, row) => {
      const children = new Map<number, Branch>();
      for (const place of parent.followers) {
        const token = targets[place][parent.length];
        results[place].push(Math.log(Math.max(probabilities[row * count + token], leastProbability)));
        if (token === endId) continue;
        if (!children.has(token)) {
          children.set(token, { token, parent, length: parent.length + 1, score: 0, slot: 0, followers: [] });
        }
        children.get(token)!.followers.push(place);
      }
      return [...children.values()];
    });
  }
  return results;
}
