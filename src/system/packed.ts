/** Containers of whole numbers in flat arrays: small, outside the heap, and shared between threads without a copy. */

export const sharedIntegers = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));

export const sharedFloats = (length: number): Float32Array => new Float32Array(new SharedArrayBuffer(4 * length));

/** A list that grows. A place that was never written holds 0. */
export class IntegerList {
  values = new Int32Array(256);
  length = 0;

  push(value: number): void {
    this.add(this.length, value);
  }

  add(index: number, amount: number): void {
    if (index >= this.values.length) {
      const larger = new Int32Array(2 * index);
      larger.set(this.values);
      this.values = larger;
    }
    this.values[index] += amount;
    if (index >= this.length) this.length = index + 1;
  }

  finish(): Int32Array {
    const shared = sharedIntegers(this.length);
    shared.set(this.values.subarray(0, this.length));
    return shared;
  }
}

/** Rows of unequal length, such as sentences of word ids. Row n is `values[starts[n] .. starts[n + 1])`. */
export interface Rows {
  values: Int32Array;
  starts: Int32Array;
}

export const rowCount = (rows: Rows): number => rows.starts.length - 1;

export const rowOf = (rows: Rows, row: number): Int32Array =>
  rows.values.subarray(rows.starts[row], rows.starts[row + 1]);

export class RowsBuilder {
  private readonly values = new IntegerList();
  private readonly starts = new IntegerList();

  constructor() {
    this.starts.push(0);
  }

  push(row: ArrayLike<number>): void {
    for (let index = 0; index < row.length; index++) this.values.push(row[index]);
    this.starts.push(this.values.length);
  }

  finish(): Rows {
    return { values: this.values.finish(), starts: this.starts.finish() };
  }
}

export function packRows(rows: Iterable<ArrayLike<number>>): Rows {
  const builder = new RowsBuilder();
  for (const row of rows) builder.push(row);
  return builder.finish();
}

/** A counting sort: row k lists, in order, the places at which `keys` holds k. */
export function groupByKey(keys: Int32Array, keyCount: number): Rows {
  const starts = sharedIntegers(keyCount + 1);
  for (let place = 0; place < keys.length; place++) starts[keys[place] + 1]++;
  for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
  const next = starts.slice();
  const values = sharedIntegers(keys.length);
  for (let place = 0; place < keys.length; place++) values[next[keys[place]]++] = place;
  return { values, starts };
}

/** The slot, below `capacity`, at which the search for a pair of numbers begins in a hash table. */
export function firstSlot(first: number, second: number, capacity: number): number {
  const mixed = Math.imul(first, 0x9e3779b1) ^ Math.imul(second + 1, 0x85ebca6b);
  return ((Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0) * 2 ** -32 * capacity) | 0;
}

/** Numbers distinct pairs 0, 1, 2... in the order in which they are first added. With (parent, word) it is a trie. */
export class PairIndex {
  readonly firsts = new IntegerList();
  readonly seconds = new IntegerList();
  /** A pair's number plus one, or 0 where free. */
  private slots = new Int32Array(1024);

  get size(): number {
    return this.firsts.length;
  }

  /** The pair's number, or -1. */
  find(first: number, second: number): number {
    return this.slots[this.slotOf(first, second)] - 1;
  }

  add(first: number, second: number): number {
    const slot = this.slotOf(first, second);
    if (this.slots[slot] > 0) return this.slots[slot] - 1;
    this.firsts.push(first);
    this.seconds.push(second);
    this.slots[slot] = this.size;
    if (2 * this.size > this.slots.length) this.grow();
    return this.size - 1;
  }

  private slotOf(first: number, second: number): number {
    const { slots } = this;
    let slot = firstSlot(first, second, slots.length);
    for (; slots[slot] > 0; slot = (slot + 1) & (slots.length - 1)) {
      const pair = slots[slot] - 1;
      if (this.firsts.values[pair] === first && this.seconds.values[pair] === second) break;
    }
    return slot;
  }

  private grow(): void {
    const slots = new Int32Array(2 * this.slots.length);
    for (let pair = 0; pair < this.size; pair++) {
      let slot = firstSlot(this.firsts.values[pair], this.seconds.values[pair], slots.length);
      while (slots[slot] > 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = pair + 1;
    }
    this.slots = slots;
  }
}
