// The inner loops of skip-gram training, in AssemblyScript for the sake of SIMD. Every table is an address in the
// shared memory, and `model.ts` says what each one holds. Each thread sets these once.
/* eslint-disable prefer-const -- the host assigns these globals */
export let inputs: usize = 0;
export let inputRates: usize = 0;
export let spellingStarts: usize = 0;
export let spellingRows: usize = 0;
export let spellingSizes: usize = 0;
export let vectors: usize = 0;
export let vectorsBefore: usize = 0;
export let contexts: usize = 0;
export let contextBiases: usize = 0;
export let noise: usize = 0;
export let roundWords: usize = 0;
export let roundTokens: usize = 0;
export let windowStarts: usize = 0;
export let windowEnds: usize = 0;
export let spareRows: usize = 0;
export let queues: usize = 0;
/** A multiple of `lineBytes`. */
export let rowBytes: usize = 0;
/** Exported only so that the compiler keeps the loads of `prefetch`. */
export let prefetched: i32 = 0;

const lineBytes: usize = 64;
// A lane's queue is four lists of 256 numbers: the addresses of context rows, and their labels, rates and biases.
const labelOffset: usize = 1024;
const rateOffset: usize = 2048;
const biasOffset: usize = 3072;
const queueBytes: usize = 4096;
const maximumLogit: f32 = 12;
/** This many tokens in a row share their negatives, whose rows are then in the cache. */
const tokensSharingNegatives = 4;

function integerAt(table: usize, index: i32): i32 {
  return load<i32>(table + 4 * <usize>index);
}

function floatAt(table: usize, index: i32): f32 {
  return load<f32>(table + 4 * <usize>index);
}

function rowOf(table: usize, row: i32): usize {
  return table + <usize>row * rowBytes;
}

/** WebAssembly has no prefetch instruction. Plain loads that nothing waits for let several rows arrive at once. */
function prefetch(row: usize): void {
  let bits = 0;
  for (let at = row, end = row + rowBytes; at < end; at += lineBytes) bits ^= load<i32>(at);
  prefetched = bits;
}

function addProduct(sum: v128, first: v128, second: v128): v128 {
  return f32x4.add(sum, f32x4.mul(first, second));
}

/** target += scale · source */
function addScaled(target: usize, source: usize, scale: f32): void {
  const scales = f32x4.splat(scale);
  for (const end = target + rowBytes; target < end; target += lineBytes, source += lineBytes) {
    v128.store(target, addProduct(v128.load(target), scales, v128.load(source)));
    v128.store(target, addProduct(v128.load(target, 16), scales, v128.load(source, 16)), 16);
    v128.store(target, addProduct(v128.load(target, 32), scales, v128.load(source, 32)), 32);
    v128.store(target, addProduct(v128.load(target, 48), scales, v128.load(source, 48)), 48);
  }
}

function clear(row: usize): void {
  for (let at = row, end = row + rowBytes; at < end; at += 16) v128.store(at, f32x4.splat(0));
}

/** The sums of the numbers in `a`, `b`, `c` and `d`. */
function sumEach(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(v128.shuffle<f32>(c, d, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 2, 6, 3, 7));
  return f32x4.add(v128.shuffle<f32>(ab, cd, 0, 1, 4, 5), v128.shuffle<f32>(ab, cd, 2, 3, 6, 7));
}

/** Within 0.001 of the logistic function, by taking exp(−x) as (1 − x / 256) ^ 256. */
function sigmoid(logits: v128): v128 {
  const one = f32x4.splat(1);
  const clamped = f32x4.pmin(f32x4.pmax(logits, f32x4.splat(-maximumLogit)), f32x4.splat(maximumLogit));
  let power = addProduct(one, clamped, f32x4.splat(-1.0 / 256));
  for (let squarings = 0; squarings < 8; squarings++) power = f32x4.mul(power, power);
  return f32x4.div(one, f32x4.add(one, power));
}

/** Moves four numbers of a context row along `vector`, and adds their pull on the vector to `moved`. */
function exchange(context: usize, step: v128, vector: v128, moved: v128): v128 {
  const before = v128.load(context);
  v128.store(context, addProduct(before, step, vector));
  return addProduct(moved, step, before);
}

/** One step of logistic regression between `vector` and the four context rows at the head of `queue`. */
function learn(vector: usize, queue: usize): void {
  const rowA = load<usize>(queue);
  const rowB = load<usize>(queue, 4);
  const rowC = load<usize>(queue, 8);
  const rowD = load<usize>(queue, 12);
  const size = rowBytes;
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  let squares = a;
  for (let at: usize = 0; at < size; at += 16) {
    const part = v128.load(vector + at);
    squares = addProduct(squares, part, part);
    a = addProduct(a, part, v128.load(rowA + at));
    b = addProduct(b, part, v128.load(rowB + at));
    c = addProduct(c, part, v128.load(rowC + at));
    d = addProduct(d, part, v128.load(rowD + at));
  }
  const logits = f32x4.add(sumEach(a, b, c, d), v128.load(queue, biasOffset));
  const errors = f32x4.sub(v128.load(queue, labelOffset), sigmoid(logits));
  const plainSteps = f32x4.mul(errors, v128.load(queue, rateOffset));
  // A weighted negative stands for several small steps, each of which would have found less error than the last.
  // Dividing by 1 + |step| · |vector|² follows that path, and no step can overshoot it far.
  const damping = addProduct(f32x4.splat(1), f32x4.abs(plainSteps), sumEach(squares, squares, squares, squares));
  const steps = f32x4.div(plainSteps, damping);
  a = f32x4.splat(f32x4.extract_lane(steps, 0));
  b = f32x4.splat(f32x4.extract_lane(steps, 1));
  c = f32x4.splat(f32x4.extract_lane(steps, 2));
  d = f32x4.splat(f32x4.extract_lane(steps, 3));
  for (let at: usize = 0; at < size; at += 16) {
    const part = v128.load(vector + at);
    let moved = exchange(rowA + at, a, part, part);
    moved = exchange(rowB + at, b, part, moved);
    moved = exchange(rowC + at, c, part, moved);
    v128.store(vector + at, exchange(rowD + at, d, part, moved));
  }
}

function enqueue(place: usize, context: i32, label: f32, rate: f32): void {
  store<usize>(place, rowOf(contexts, context));
  store<f32>(place, floatAt(contextBiases, context), biasOffset);
  store<f32>(place, label, labelOffset);
  store<f32>(place, rate, rateOffset);
}

/** Sets the vector of each of the lane's words to the mean of its input rows. */
export function compose(lane: i32, lanes: i32, wordCount: i32): void {
  for (let index = 0; index < wordCount; index++) {
    const word = integerAt(roundWords, index);
    if (word % lanes != lane) continue;
    const vector = rowOf(vectors, word);
    const share: f32 = 1 / <f32>integerAt(spellingSizes, word);
    const start = integerAt(spellingStarts, word);
    const end = integerAt(spellingStarts, word + 1);
    for (let at = start; at < end; at++) prefetch(rowOf(inputs, integerAt(spellingRows, at)));
    clear(vector);
    for (let at = start; at < end; at++) addScaled(vector, rowOf(inputs, integerAt(spellingRows, at)), share);
    clear(rowOf(vectorsBefore, word));
    addScaled(rowOf(vectorsBefore, word), vector, 1);
  }
}

/** Trains the pairs whose centre word is in `lane` and whose context or negative is in `contextLane`. */
export function train(
  lane: i32,
  lanes: i32,
  contextLane: i32,
  tokenCount: i32,
  negatives: i32,
  noiseStart: i32,
  rate: f32,
): void {
  const queue = queues + <usize>lane * queueBytes;
  for (let position = 0; position < tokenCount; position++) {
    const word = integerAt(roundTokens, position);
    if (word % lanes != lane) continue;
    const start = integerAt(windowStarts, position);
    const end = integerAt(windowEnds, position);
    // Each row is written to the tail, which moves on only if the row is wanted: a branch here would be a coin toss.
    let tail = queue;
    for (let other = start; other < end; other++) {
      const context = integerAt(roundTokens, other);
      enqueue(tail, context, 1, rate);
      tail += 4 * (usize(other != position) & usize(context % lanes == contextLane));
    }
    // The window shares one draw of negatives, each of which counts once for every context word.
    const firstDraw = noiseStart + (position / tokensSharingNegatives) * negatives;
    for (let draw = firstDraw; draw < firstDraw + negatives; draw++) {
      const negative = integerAt(noise, draw);
      enqueue(tail, negative, 0, rate * <f32>(end - start - 1));
      tail += 4 * usize(negative % lanes == contextLane);
    }
    // `learn` takes four rows, so a spare row with no rate fills the last places.
    for (; (tail - queue) % 16 != 0; tail += 4) {
      enqueue(tail, 0, 0, 0);
      store<usize>(tail, rowOf(spareRows, lane));
    }
    for (let head = queue; head < tail; head += 16) learn(rowOf(vectors, word), head);
  }
}

/** Adds how far each word's vector moved in the round to those of its input rows that are in the lane. */
export function distribute(lane: i32, lanes: i32, wordCount: i32): void {
  const change = rowOf(spareRows, lane);
  for (let index = 0; index < wordCount; index++) {
    const word = integerAt(roundWords, index);
    const start = integerAt(spellingStarts, word);
    const end = integerAt(spellingStarts, word + 1);
    for (let at = start; at < end; at++) {
      const row = integerAt(spellingRows, at);
      if (row % lanes == lane) prefetch(rowOf(inputs, row));
    }
    clear(change);
    addScaled(change, rowOf(vectors, word), 1);
    addScaled(change, rowOf(vectorsBefore, word), -1);
    for (let at = start; at < end; at++) {
      const row = integerAt(spellingRows, at);
      if (row % lanes == lane) addScaled(rowOf(inputs, row), change, floatAt(inputRates, row));
    }
  }
}
