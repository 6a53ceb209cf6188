import { IntegerList, PairIndex } from "../../system/packed.js";

/** A context seen less often than this says more about single words than about the language. */
const leastCount = 3;
/** Witten–Bell smoothing gives the shorter context this many counts for each distinct outcome. */
const caution = 2;

/** P(outcome | context), where a context is a list of numbers, the most telling first, and any prefix is one too. */
export class BackoffModel {
  /** A trie. Node 0 is the empty context, and the node of pair n is n + 1. */
  private readonly contexts = new PairIndex();
  private readonly events = new PairIndex();
  private readonly counts = new IntegerList();
  private readonly totals = new IntegerList();
  private readonly kinds = new IntegerList();

  add(context: ArrayLike<number>, outcome: number): void {
    for (let depth = 0, node = 0; ; node = this.contexts.add(node, context[depth++]) + 1) {
      const known = this.events.size;
      const event = this.events.add(node, outcome);
      this.counts.add(event, 1);
      this.totals.add(node, 1);
      this.kinds.add(node, event === known ? 1 : 0);
      if (depth === context.length) return;
    }
  }

  /** The longest prefix of `context` that was seen often enough. */
  nodeOf(context: ArrayLike<number>): number {
    let node = 0;
    for (let depth = 0; depth < context.length; depth++) {
      const child = this.contexts.find(node, context[depth]) + 1;
      if (child === 0 || this.totals.values[child] < leastCount) break;
      node = child;
    }
    return node;
  }

  /** `unseen` is the outcome's probability in the absence of any counts. */
  probability(node: number, outcome: number, unseen: number): number {
    const shorter = node === 0 ? unseen : this.probability(this.contexts.firsts.values[node - 1], outcome, unseen);
    const event = this.events.find(node, outcome);
    const weight = caution * this.kinds.values[node] || 1;
    return ((event < 0 ? 0 : this.counts.values[event]) + weight * shorter) / (this.totals.values[node] + weight);
  }
}
