/** The one place that calls ONNX Runtime. */
import { createRequire } from "node:module";
import type { InferenceSession } from "onnxruntime-node";
import { toOnnx } from "./onnx.js";
import { Graph, type Tensor, typeOfData, type Value } from "./tensor.js";

// `import` would first scan this CommonJS package for its exports, which slows every start.
const runtime = createRequire(import.meta.url)("onnxruntime-node") as typeof import("onnxruntime-node");

/** A compiled graph. `run` blocks its thread, reads its inputs in place, and copies every output. */
export interface Program<Output extends string = string> {
  readonly inputs: readonly string[];
  /** `wanted` spares the copying of other outputs, though they are still computed. */
  run(inputs: Record<string, Value>, wanted?: readonly Output[]): Promise<Record<Output, Value>>;
  release(): Promise<void>;
}

/**
 * Traces `build` and compiles the tensors that it returns.
 *
 * @example
 * const program = await compile(2, (graph) => ({ y: relu(graph.input("x", "float32", ["rows", 2])) }));
 * const { y } = await program.run({ x: { data: Float32Array.of(-1, 1), shape: [1, 2] } });
 */
export async function compile<Output extends string>(
  threads: number,
  build: (graph: Graph) => Record<Output, Tensor>,
): Promise<Program<Output>> {
  const graph = new Graph();
  const options: InferenceSession.SessionOptions = {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    // The graphs name fused operators themselves, so the optimiser would only add to start-up.
    graphOptimizationLevel: "disabled",
    // Shapes change from call to call, and a plan for each would only grow the arena.
    enableMemPattern: false,
    logSeverityLevel: 3,
  };
  if (process.env.PROFILE) Object.assign(options, { enableProfiling: true, profileFilePrefix: process.env.PROFILE }); // TEMP
  return programOf(await runtime.InferenceSession.create(toOnnx(graph, build(graph)), options));
}

function programOf<Output extends string>(session: InferenceSession): Program<Output> {
  return {
    inputs: session.inputNames,
    async run(inputs, wanted) {
      const feeds: Record<string, InstanceType<typeof runtime.Tensor>> = {};
      for (const name of session.inputNames) {
        const { data, shape } = inputs[name];
        feeds[name] = new runtime.Tensor(typeOfData(data), data, shape);
      }
      const results = await session.run(feeds, wanted ?? session.outputNames);
      const outputs: Record<string, Value> = {};
      for (const name in results)
        outputs[name] = { data: results[name].data as Value["data"], shape: results[name].dims };
      return outputs;
    },
    release: () => {
      if (process.env.PROFILE) session.endProfiling();
      return session.release();
    }, // TEMP
  };
}
