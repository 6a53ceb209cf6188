/** Operations that move numbers without changing them. */
import { apply, type DataType, differentiable, type Graph, type Shape, ShapeError, type Tensor } from "./tensor.js";

export function axisOf(operation: string, x: Tensor, axis: number): number {
  if (axis >= x.shape.length || axis < -x.shape.length) throw new ShapeError(operation, `there is no axis ${axis}`, x);
  return axis < 0 ? axis + x.shape.length : axis;
}

export const sameShape = (a: Shape, b: Shape): boolean =>
  a.length === b.length && a.every((size, axis) => size === b[axis]);

/** `shape` as an int64 vector. A name that no tensor has yet becomes -1, which `Reshape` works out. */
function shapeVector(graph: Graph, shape: Shape): Tensor {
  const holders = shape.map((size) => (typeof size === "string" ? graph.holderOf(size) : undefined));
  const numbers = shape.map((size) => (typeof size === "number" ? size : -1));
  if (!holders.some(Boolean)) return graph.literal(numbers, "int64");
  const sizeAt = (holder: Tensor | undefined, axis: number) => {
    if (!holder) return graph.literal([numbers[axis]], "int64");
    const start = holder.shape.indexOf(shape[axis]);
    return apply("Shape", [holder], { type: "int64", shape: [1] }, { start, end: start + 1 });
  };
  const key = JSON.stringify([shape, holders.map(Boolean)]);
  return graph.once(key, () => concatenate(holders.map(sizeAt), 0));
}

/** The size of an axis, as a scalar. */
export function sizeOf(x: Tensor, axis: number, type: DataType = "int32"): Tensor {
  return cast(reshape(shapeVector(x.graph, [x.shape[axisOf("sizeOf", x, axis)]]), []), type);
}

/** `shape` may bring in one new name. */
export function reshape(x: Tensor, shape: Shape): Tensor {
  if (sameShape(x.shape, shape)) return x;
  const names = (sizes: Shape) => sizes.filter((size) => typeof size === "string");
  const product = (sizes: Shape) =>
    sizes.reduce<number>((all, size) => (typeof size === "number" ? all * size : all), 1);
  const comparable = sameShape(names(x.shape).sort(), names(shape).sort());
  if (
    (comparable && product(x.shape) !== product(shape)) ||
    names(shape).filter((name) => !x.graph.holderOf(name)).length > 1
  ) {
    throw new ShapeError("reshape", `cannot give [${shape.join(", ")}]`, x);
  }
  // One name needs no look-up: the runtime infers it from the rest.
  const sizes = names(shape).length === 1 ? shape.map((size) => (typeof size === "number" ? size : -1)) : shape;
  const y = apply("Reshape", [x, shapeVector(x.graph, sizes)], { shape });
  return differentiable(y, [x], (gradient) => [reshape(gradient, x.shape)]);
}

/** Repeats `x` to fill `shape`. No gradient: arithmetic broadcasts by itself. */
export function expand(x: Tensor, shape: Shape): Tensor {
  return sameShape(x.shape, shape) ? x : apply("Expand", [x, shapeVector(x.graph, shape)], { shape });
}

export const zerosLike = (x: Tensor): Tensor => expand(x.graph.literal(0), x.shape);

/** Axis `i` of the result is axis `order[i]` of `x`. */
export function transpose(x: Tensor, order: readonly number[] = [1, 0]): Tensor {
  if (!sameShape(order.toSorted(), [...x.shape.keys()]))
    throw new ShapeError("transpose", `bad order ${order.join()}`, x);
  const y = apply("Transpose", [x], { shape: order.map((axis) => x.shape[axis]) }, { perm: order });
  const inverse = order.map((_, axis) => order.indexOf(axis));
  return differentiable(y, [x], (gradient) => [transpose(gradient, inverse)]);
}

export function concatenate(parts: readonly Tensor[], axis: number): Tensor {
  const [first, ...rest] = parts;
  axis = axisOf("concatenate", first, axis);
  if (rest.length === 0) return first;
  if (
    rest.some((part) => part.type !== first.type || !sameShape(part.shape.with(axis, 0), first.shape.with(axis, 0)))
  ) {
    throw new ShapeError("concatenate", `only axis ${axis} may differ`, ...parts);
  }
  const sizes = parts.map((part) => part.shape[axis]);
  const total = sizes.every((size) => typeof size === "number") ? sizes.reduce((a, b) => a + b) : sizes.join("+");
  const y = apply("Concat", [first, ...rest], { shape: first.shape.with(axis, total) }, { axis });
  return differentiable(y, parts, (gradient) => split(gradient, sizes, axis));
}

export function split(x: Tensor, sizes: Shape, axis: number): Tensor[] {
  axis = axisOf("split", x, axis);
  if (sizes.every((size) => typeof size === "number") && sizes.reduce((a, b) => a + b) !== x.shape[axis]) {
    throw new ShapeError("split", `sizes ${sizes.join(", ")} do not fill axis ${axis}`, x);
  }
  if (sizes.length === 1) return [x];
  const types = sizes.map((size) => ({ type: x.type, shape: x.shape.with(axis, size) }));
  const outputs = x.graph.node("Split", [x, shapeVector(x.graph, sizes)], types, { axis });
  for (const output of outputs) {
    output.derivative = { inputs: [x], outputs, backward: (gradients) => [concatenate(gradients, axis)] };
  }
  return outputs;
}

/** Entry `i` along `axis` of the result is entry `i + offset` of `x`, or 0 where there is none. */
export function shift(x: Tensor, axis: number, offset: number): Tensor {
  if (offset === 0) return x;
  const whole = (...numbers: number[]) => x.graph.literal(numbers, "int64");
  axis = axisOf("shift", x, axis);
  const edge = (size: number) => x.shape.map((_, other) => (other === axis ? Math.max(size, 0) : 0));
  const shape = x.shape.with(axis, `${x.shape[axis]}+${Math.abs(offset)}`);
  const padded = apply("Pad", [x, whole(...edge(-offset), ...edge(offset))], { shape });
  const [start, end] = offset > 0 ? [offset, 2 ** 31 - 1] : [0, offset];
  const y = apply("Slice", [padded, whole(start), whole(end), whole(axis)], { shape: x.shape });
  return differentiable(y, [x], (gradient) => [shift(gradient, axis, -offset)]);
}

/** 0, 1, 2 and so on, as floats, for each place along an axis of `x`. */
export function placesAlong(x: Tensor, axis: number): Tensor {
  const { graph } = x;
  const shape = [x.shape[axisOf("placesAlong", x, axis)]];
  return apply("Range", [graph.literal(0), sizeOf(x, axis, "float32"), graph.literal(1)], { shape });
}

export const onnxTypes: Record<DataType, number> = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, bool: 9 };

export const cast = (x: Tensor, type: DataType): Tensor =>
  x.type === type ? x : apply("Cast", [x], { type }, { to: onnxTypes[type] });

/** The same numbers, with no gradient. */
export const detach = (x: Tensor): Tensor => apply("Identity", [x]);
