import { cast, detach, sameShape } from "./shapes.js";
import { ShapeError, type Tensor } from "./tensor.js";

export interface LoopStep {
  state: Tensor[];
  /** Collected from every pass and stacked along a new first axis. Their shapes must not vary. */
  outputs?: Tensor[];
}

/**
 * Runs `body` `count` times inside the runtime, which hands `state` from pass to pass without a copy.
 * Loops nest. Gradients can be taken inside a body, but not through a loop.
 */
export function loop(
  count: Tensor,
  state: Tensor[],
  body: (index: Tensor, state: Tensor[]) => LoopStep,
): Required<LoopStep> {
  const { graph } = count;
  const subgraph = graph.subgraph(
    [{ type: "int64", shape: [] }, { type: "bool", shape: [] }, ...state],
    ([index, proceed, ...current]) => {
      const step = body(cast(index, "int32"), current);
      const changed = state.findIndex((tensor, place) => !sameShape(tensor.shape, step.state[place].shape));
      if (changed >= 0) throw new ShapeError("loop", "state changes shape", state[changed], step.state[changed]);
      // A body's results must be its own tensors, and distinct.
      const own = new Set(graph.nodes.flatMap((node) => node.outputs));
      return [proceed, ...step.state, ...(step.outputs ?? [])].map((tensor) =>
        own.delete(tensor) ? tensor : detach(tensor),
      );
    },
  );
  const stacked = subgraph.outputs
    .slice(1 + state.length)
    .map(({ type, shape }) => ({ type, shape: [`passes${count.id}`, ...shape] }));
  const results = graph.node("Loop", [cast(count, "int64"), undefined, ...state], [...state, ...stacked], {
    body: subgraph,
  });
  return { state: results.slice(0, state.length), outputs: results.slice(state.length) };
}
