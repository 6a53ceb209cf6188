/** Runs many updates in one call to the runtime, so that the state is copied out only once for all of them. */
import { add, sumOfSquares } from "../graph/arithmetic.js";
import { loop } from "../graph/loop.js";
import { joinRagged, raggedInput } from "../graph/ragged.js";
import { compile } from "../graph/runtime.js";
import type { Value } from "../graph/tensor.js";
import type { Weights } from "../model/safetensors.js";
import type { Feed } from "../model/sequences.js";
import type { Update } from "./update.js";

export interface Stepper {
  /**
   * Applies the updates in order, up to the first that is not finite, and returns the summed loss of each that it
   * applied. The result does not depend on how updates are grouped into calls.
   */
  run(feeds: readonly Feed[]): Promise<number[]>;
  state(): Promise<Weights>;
  release(): Promise<void>;
}

export async function compileStepper(update: Update, initial: Weights, threads: number): Promise<Stepper> {
  const names = [...initial.keys()];
  const named = <Item>(items: Item[]) => new Map(names.map((name, index) => [name, items[index]]));
  const program = await compile<string>(threads, (graph) => {
    const inputs = [...initial].map(([name, { shape }]) => graph.input(name, "float32", shape));
    const { state, outputs } = loop(graph.input("updates", "int32", []), inputs, (pass, current) => {
      const { state, surprise, norm } = update.trace(named(current), (...array) => raggedInput(pass, ...array));
      return { state: names.map((name) => state.get(name)!), outputs: [surprise, norm] };
    });
    const weights = [...update.weightsOf(named(state)).values()];
    return {
      ...Object.fromEntries(names.map((name, index) => [`next ${name}`, state[index]])),
      surprises: outputs[0],
      norms: outputs[1],
      // Rounding to 8 bits swallows NaN, so the loss alone would not show that weights have gone bad.
      weightNorm: weights.map(sumOfSquares).reduce((total, part) => add(total, part)),
    };
  });

  let state = initial;
  async function run(feeds: readonly Feed[]): Promise<number[]> {
    if (feeds.length === 0) return [];
    const updates = { data: Int32Array.of(feeds.length), shape: [] };
    const inputs = { ...Object.fromEntries(state), ...joinRagged(feeds), updates };
    const outputs = (await program.run(inputs)) as Record<string, Value<Float32Array>>;
    const surprises = [...outputs.surprises.data];
    const bad = surprises.findIndex((surprise, index) => !Number.isFinite(surprise + outputs.norms.data[index]));
    if (bad >= 0 || !Number.isFinite(outputs.weightNorm.data[0])) return run(feeds.slice(0, bad));
    state = named(names.map((name) => outputs[`next ${name}`]));
    return surprises;
  }
  return { run, state: () => Promise.resolve(state), release: () => program.release() };
}
