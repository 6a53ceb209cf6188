/** Operations that pick numbers by position. Indices are int32. */
import { subtract } from "./arithmetic.js";
import { axisOf, cast, concatenate, expand, reshape, sizeOf } from "./shapes.js";
import { apply, type Dimension, differentiable, type IndexedRows, ShapeError, type Tensor } from "./tensor.js";

/** table[rows, ...rest] at indices[...] gives [..., ...rest]. Indices may repeat. */
export function gather(table: Tensor, indices: Tensor): Tensor {
  if (!indices.type.startsWith("int")) throw new ShapeError("gather", "indices must be whole numbers", table, indices);
  const y = apply("Gather", [table, indices], { shape: [...indices.shape, ...table.shape.slice(1)] });
  return differentiable(y, [table], (gradient) => {
    if (indices.shape.length !== 1) throw new ShapeError("gather", "only a vector of indices has a gradient", indices);
    return [{ rows: gradient, indices }];
  });
}

/** Gives `x` with updates[rows, count] added at columns[rows, count], or the like along a vector. No gradient. */
export const addAt = (x: Tensor, columns: Tensor, updates: Tensor): Tensor =>
  apply("ScatterElements", [x, columns, updates], {}, { axis: -1, reduction: "add" });

/**
 * Adds up the rows that share an index, giving [size, ...rest]. ScatterND's threads race on repeated indices and
 * ScatterElements is slow on whole rows, so this sorts the rows and takes differences of their running sum.
 */
export function sumByIndex({ rows, indices }: IndexedRows, size: Dimension): Tensor {
  const { graph } = rows;
  const runningSum = (x: Tensor) => apply("CumSum", [x, graph.literal(0, "int32")]);
  const types = [indices, { type: "int64", shape: indices.shape } as const];
  const [, order] = graph.node("TopK", [indices, reshape(sizeOf(indices, 0, "int64"), [1])], types, { largest: 0 });
  const sums = concatenate([expand(graph.literal(0), rows.shape.with(0, 1)), runningSum(gather(rows, order))], 0);
  const counts = addAt(
    expand(graph.literal(0, "int32"), [size]),
    indices,
    expand(graph.literal(1, "int32"), indices.shape),
  );
  const ends = runningSum(counts);
  return subtract(gather(sums, ends), gather(sums, subtract(ends, counts)));
}

/** For each row of x[rows, columns], the entries at columns[rows, count]. No gradient. */
export function pickColumns(x: Tensor, columns: Tensor): Tensor {
  if (x.shape[0] !== columns.shape[0]) throw new ShapeError("pickColumns", "rows differ", x, columns);
  return apply("GatherElements", [x, columns], { shape: columns.shape }, { axis: 1 });
}

/** Rows `start` up to `end` of `x`, whose number is then called `length`. No gradient. */
export function sliceRows(x: Tensor, start: Tensor, end: Tensor, length: Dimension): Tensor {
  return apply("Slice", [x, reshape(start, [1]), reshape(end, [1])], { shape: x.shape.with(0, length) });
}

/** The `count` largest entries along the last axis, largest first; ties go to the lower index. No gradient. */
export function topK(x: Tensor, count: Tensor | number): { values: Tensor; indices: Tensor } {
  const fixed = typeof count === "number";
  const shape = x.shape.with(axisOf("topK", x, -1), fixed ? count : `top${count.id}`);
  const [values, indices] = x.graph.node(
    "TopK",
    [x, fixed ? x.graph.literal([count], "int64") : cast(count, "int64")],
    [
      { type: x.type, shape },
      { type: "int64", shape },
    ],
  );
  return { values, indices: cast(indices, "int32") };
}
