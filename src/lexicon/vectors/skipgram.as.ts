// The inner loops of skip-gram training, in AssemblyScript for the sake of SIMD. `model.ts` describes the tables.
// Every array is an address in the shared memory. A row is `rowBytes` long, which is a multiple of 64.

const maximumLogit: f32 = 12;

function integerAt(array: usize, index: i32): i32 {
  return load<i32>(array + 4 * <usize>index);
}

function floatAt(array: usize, index: i32): f32 {
  return load<f32>(array + 4 * <usize>index);
}

function product(first: usize, second: usize): v128 {
  return f32x4.mul(v128.load(first), v128.load(second));
}

function dot(first: usize, second: usize, rowBytes: usize): f32 {
  // Four sums, so that no addition waits for the one before it.
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (let at: usize = 0; at < rowBytes; at += 64) {
    a = f32x4.add(a, product(first + at, second + at));
    b = f32x4.add(b, product(first + at + 16, second + at + 16));
    c = f32x4.add(c, product(first + at + 32, second + at + 32));
    d = f32x4.add(d, product(first + at + 48, second + at + 48));
  }
  const sum = f32x4.add(f32x4.add(a, b), f32x4.add(c, d));
  return (
    f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1) + (f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3))
  );
}

/** target += scale · source */
function addScaled(target: usize, source: usize, scale: f32, rowBytes: usize): void {
  const scales = f32x4.splat(scale);
  for (let at: usize = 0; at < rowBytes; at += 16) {
    v128.store(target + at, f32x4.add(v128.load(target + at), f32x4.mul(scales, v128.load(source + at))));
  }
}

/** One step of logistic regression on both vectors, towards `label`. */
function learn(vector: usize, context: usize, label: f32, rate: f32, rowBytes: usize): void {
  const logit = max<f32>(-maximumLogit, min<f32>(maximumLogit, dot(vector, context, rowBytes)));
  const step = f32x4.splat(rate * (label - 1 / (1 + Mathf.exp(-logit))));
  for (let at: usize = 0; at < rowBytes; at += 16) {
    const ofVector = v128.load(vector + at);
    const ofContext = v128.load(context + at);
    v128.store(vector + at, f32x4.add(ofVector, f32x4.mul(step, ofContext)));
    v128.store(context + at, f32x4.add(ofContext, f32x4.mul(step, ofVector)));
  }
}

// The addresses of the tables, which each thread sets once.
export let rowBytes: usize = 0;
export let inputs: usize = 0;
export let inputRates: usize = 0;
export let spellingStarts: usize = 0;
export let spellingRows: usize = 0;
export let spellingSizes: usize = 0;
export let vectors: usize = 0;
export let vectorsBefore: usize = 0;
export let contexts: usize = 0;
export let noise: usize = 0;
export let roundWords: usize = 0;
export let roundTokens: usize = 0;
export let windowStarts: usize = 0;
export let windowEnds: usize = 0;

function rowOf(table: usize, row: i32): usize {
  return table + <usize>row * rowBytes;
}

/** Sets the vector of each of the lane's words to the mean of its input rows. */
export function compose(lane: i32, lanes: i32, wordCount: i32): void {
  for (let index = 0; index < wordCount; index++) {
    const word = integerAt(roundWords, index);
    if (word % lanes != lane) continue;
    const vector = rowOf(vectors, word);
    const share: f32 = 1 / <f32>integerAt(spellingSizes, word);
    clear(vector);
    for (let at = integerAt(spellingStarts, word); at < integerAt(spellingStarts, word + 1); at++) {
      addScaled(vector, rowOf(inputs, integerAt(spellingRows, at)), share, rowBytes);
    }
    clear(rowOf(vectorsBefore, word));
    addScaled(rowOf(vectorsBefore, word), vector, 1, rowBytes);
  }
}

function clear(row: usize): void {
  for (let at: usize = 0; at < rowBytes; at += 16) v128.store(row + at, f32x4.splat(0));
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
  for (let position = 0; position < tokenCount; position++) {
    const word = integerAt(roundTokens, position);
    if (word % lanes != lane) continue;
    const vector = rowOf(vectors, word);
    const start = integerAt(windowStarts, position);
    const end = integerAt(windowEnds, position);
    for (let other = start; other < end; other++) {
      const context = integerAt(roundTokens, other);
      if (other != position && context % lanes == contextLane)
        learn(vector, rowOf(contexts, context), 1, rate, rowBytes);
    }
    // The window shares one draw of negatives, each of which counts once for every context word.
    const negativeRate = rate * <f32>(end - start - 1);
    for (let draw = 0; draw < negatives; draw++) {
      const negative = integerAt(noise, noiseStart + position * negatives + draw);
      if (negative % lanes == contextLane) learn(vector, rowOf(contexts, negative), 0, negativeRate, rowBytes);
    }
  }
}

/** Adds how far each word's vector moved in the round to those of its input rows that are in the lane. */
export function distribute(lane: i32, lanes: i32, wordCount: i32): void {
  for (let index = 0; index < wordCount; index++) {
    const word = integerAt(roundWords, index);
    const now = rowOf(vectors, word);
    const before = rowOf(vectorsBefore, word);
    for (let at = integerAt(spellingStarts, word); at < integerAt(spellingStarts, word + 1); at++) {
      const row = integerAt(spellingRows, at);
      if (row % lanes != lane) continue;
      const input = rowOf(inputs, row);
      const rate = f32x4.splat(floatAt(inputRates, row));
      for (let byte: usize = 0; byte < rowBytes; byte += 16) {
        const change = f32x4.sub(v128.load(now + byte), v128.load(before + byte));
        v128.store(input + byte, f32x4.add(v128.load(input + byte), f32x4.mul(rate, change)));
      }
    }
  }
}
