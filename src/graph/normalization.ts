/** Operations that rescale each row, and the loss that is built on them. */
import { logarithm, maximum, mean, multiply, subtract, sum } from "./arithmetic.js";
import { addAt, pickColumns } from "./indexing.js";
import { expand, reshape } from "./shapes.js";
import { apply, differentiable, type Tensor } from "./tensor.js";

export const normEpsilon = 1e-6;

/** Scales each row of x[rows, width] to a root mean square of 1. */
export function rmsNorm(x: Tensor): Tensor {
  const ones = x.graph.literal(Array<number>(x.fixed(-1)).fill(1));
  const types = [x, { type: x.type, shape: x.shape.with(-1, 1) }];
  const attributes = { epsilon: { float: normEpsilon } };
  const [y, inverseRms] = x.graph.node("SimplifiedLayerNormalization", [x, ones], types, attributes);
  return differentiable(y, [x], (gradient) => [
    multiply(subtract(gradient, multiply(y, mean(multiply(gradient, y), -1))), inverseRms),
  ]);
}

/** Along the last axis. */
export function softmax(x: Tensor): Tensor {
  const y = apply("Softmax", [x]);
  return differentiable(y, [x], (gradient) => [multiply(y, subtract(gradient, sum(multiply(gradient, y), -1)))]);
}

/** Along the last axis. No gradient: train with `crossEntropy`. */
export const logSoftmax = (x: Tensor): Tensor => apply("LogSoftmax", [x]);

/**
 * The cross-entropy of logits[rows, classes], summed over rows. Each row's target gives `1 - smoothing` to its entry
 * of labels[rows], and spreads the rest by prior[classes], which sums to 1.
 *
 * `surprise` is the same sum with no smoothing and no gradient. It reuses the gradient's softmax, so it is free.
 */
export function crossEntropy(logits: Tensor, labels: Tensor, smoothing: number, prior: Tensor) {
  const columns = reshape(labels, [labels.shape[0], 1]);
  const probabilities = softmax(logits);
  const surprise = multiply(sum(logarithm(maximum(pickColumns(probabilities, columns), 1e-30))), -1);
  const spread = multiply(prior, smoothing);
  const loss = subtract(multiply(surprise, 1 - smoothing), sum(multiply(logSoftmax(logits), spread)));
  differentiable(loss, [logits], (gradient) => {
    const atLabels = expand(logits.graph.literal(smoothing - 1), columns.shape);
    return [multiply(addAt(subtract(probabilities, spread), columns, atLabels), gradient)];
  });
  return { loss, surprise };
}
