/** A graph from state to state on WebGPU, whose state never leaves the GPU unless it is asked for. */
import type { Tensor as RuntimeTensor } from "onnxruntime-node";
import { inTurn } from "../system/devices.js";
import { checkDevice, fromRuntime, openSession, toRuntime } from "./runtime.js";
import { concatenate, reshape } from "./shapes.js";
import type { Graph, Tensor, Value } from "./tensor.js";

type State = Map<string, Value<Float32Array>>;

export interface Resident {
  /** Moves to the next state and returns the step's report. If that is not finite, it does neither. */
  advance(inputs: Record<string, Value>): Promise<Float32Array | undefined>;
  state(): Promise<State>;
  release(): Promise<void>;
}

/** `report` is a few scalars. They are read back as one vector, since each read waits for the GPU. */
type Step = (state: Map<string, Tensor>, graph: Graph) => { state: Map<string, Tensor>; report: Tensor[] };

const next = (name: string) => `next ${name}`;

export async function compileResident(initial: State, step: Step): Promise<Resident> {
  await checkDevice("webgpu");
  const names = [...initial.keys()];
  const declare = (graph: Graph) =>
    new Map([...initial].map(([name, { shape }]) => [name, graph.input(name, "float32", shape)]));
  const asOutputs = (state: Map<string, Tensor>) =>
    Object.fromEntries(names.map((name) => [next(name), state.get(name)!]));
  const build = (graph: Graph) => {
    const { state, report } = step(declare(graph), graph);
    const vectors = report.map((scalar) => reshape(scalar, [1]));
    return { ...asOutputs(state), report: concatenate(vectors, 0) };
  };
  const session = await openSession(1, build, "webgpu", names.map(next));
  // The binding cannot download a buffer, but a graph that only copies it can.
  const reader = await openSession(1, (graph) => asOutputs(declare(graph)), "webgpu");

  const free = (tensors: Record<string, RuntimeTensor>) => Object.values(tensors).forEach((tensor) => tensor.dispose());
  let held = Object.fromEntries([...initial].map(([name, value]) => [name, toRuntime(value)]));
  const others = session.inputNames.filter((name) => !initial.has(name));

  async function advance(inputs: Record<string, Value>): Promise<Float32Array | undefined> {
    const feeds = Object.fromEntries(others.map((name) => [name, toRuntime(inputs[name])]));
    const results = await session.run({ ...held, ...feeds });
    const report = results.report.data as Float32Array;
    const state = Object.fromEntries(names.map((name) => [name, results[next(name)]]));
    if (!report.every(Number.isFinite)) return void free(state);
    free(held);
    held = state;
    return report;
  }

  return {
    advance: (inputs) => inTurn("webgpu", () => advance(inputs)),
    async state() {
      const values = fromRuntime(await inTurn("webgpu", () => reader.run(held)));
      return new Map(names.map((name) => [name, values[next(name)] as Value<Float32Array>]));
    },
    release: () =>
      inTurn("webgpu", async () => {
        free(held);
        await Promise.all([session.release(), reader.release()]);
      }),
  };
}
