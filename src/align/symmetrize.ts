import { linkOf, linkSource, linkTarget } from "./corpus.js";

/**
 * Merges two one-way alignments by grow-diag-final-and (Koehn et al. 2003), and returns the links in order.
 * `targetOf` has each source word's partner or -1, and `sourceOf` each target word's.
 */
export function growDiagFinalAnd(targetOf: readonly number[], sourceOf: readonly number[]): number[] {
  const links: number[] = [];
  const sourceLinked = targetOf.map(() => false);
  const targetLinked = sourceOf.map(() => false);
  function link(source: number, target: number): void {
    links.push(linkOf(source, target));
    sourceLinked[source] = targetLinked[target] = true;
  }
  function linkIfBothFree(source: number, target: number): void {
    if (source >= 0 && target >= 0 && !sourceLinked[source] && !targetLinked[target]) link(source, target);
  }

  targetOf.forEach((target, source) => sourceOf[target] === source && link(source, target));
  // The loop also reaches the links that it adds.
  for (const known of links) {
    for (const [down, across] of neighbours) {
      const source = linkSource(known) + down;
      const target = linkTarget(known) + across;
      if (source < 0 || target < 0 || (targetOf[source] !== target && sourceOf[target] !== source)) continue;
      if (!sourceLinked[source] || !targetLinked[target]) link(source, target);
    }
  }
  sourceOf.forEach((source, target) => linkIfBothFree(source, target));
  targetOf.forEach((target, source) => linkIfBothFree(source, target));
  return links.sort((first, second) => first - second);
}

const neighbours = [
  [-1, 0],
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, -1],
  [-1, 1],
  [1, -1],
  [1, 1],
];
