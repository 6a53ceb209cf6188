/** Gives each pass of a loop its own arrays, of any shapes: they are fed end to end, with an index. */
import { add } from "./arithmetic.js";
import { gather, sliceRows } from "./indexing.js";
import { cast } from "./shapes.js";
import { apply, type DataType, type Shape, type Tensor, type Value } from "./tensor.js";

/** The array called `name` of one pass. Feed it with `joinRagged`. */
export function raggedInput(pass: Tensor, name: string, type: DataType, shape: Shape): Tensor {
  const { graph } = pass;
  const all = graph.input(name, type, [`${name} in all`]);
  if (shape.length === 0) return gather(all, pass);
  const starts = graph.input(`${name} starts`, "int32", ["passes+1"]);
  const sizes = gather(graph.input(`${name} shapes`, "int32", ["passes", shape.length]), pass);
  const flat = sliceRows(all, gather(starts, pass), gather(starts, add(pass, 1)), `${name} in one`);
  return apply("Reshape", [flat, cast(sizes, "int64")], { shape });
}

export function joinRagged(passes: readonly Record<string, Value<Int32Array | Float32Array>>[]): Record<string, Value> {
  const joined: Record<string, Value> = {};
  for (const [name, { data, shape }] of Object.entries(passes[0])) {
    const starts = new Int32Array(passes.length + 1);
    passes.forEach((pass, index) => (starts[index + 1] = starts[index] + pass[name].data.length));
    const all = new (data instanceof Int32Array ? Int32Array : Float32Array)(starts[passes.length]);
    passes.forEach((pass, index) => all.set(pass[name].data, starts[index]));
    const shapes = new Int32Array(passes.flatMap((pass) => pass[name].shape));
    joined[name] = { data: all, shape: [all.length] };
    joined[`${name} starts`] = { data: starts, shape: [starts.length] };
    joined[`${name} shapes`] = { data: shapes, shape: [passes.length, shape.length] };
  }
  return joined;
}
