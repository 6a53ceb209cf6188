/** Scrambles 32 bits so that neighbouring inputs give unrelated outputs (MurmurHash3's finaliser). */
function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

/** A 32-bit hash of numbers and strings that is the same on every machine. Not for security. */
export function hash(...parts: (number | string)[]): number {
  let state = 0x811c9dc5;
  for (const part of parts) {
    const text = String(part);
    for (let index = 0; index < text.length; index++) state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
    state = scramble(state + text.length);
  }
  return state >>> 0;
}

/**
 * A seeded generator. Name each stream by what it is for, as in `new Random(seed, "shuffle", epoch)`: then no
 * generator's state needs saving, and one use never disturbs another.
 */
export class Random {
  private counter: number;
  private readonly key: number;

  constructor(...stream: (number | string)[]) {
    this.counter = hash(...stream) | 0;
    this.key = hash("key", ...stream) | 0;
  }

  /** Uniform in [0, 1). */
  next(): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return (scramble(scramble(this.counter) ^ this.key) >>> 0) / 2 ** 32;
  }

  /** A whole number in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let last = list.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      const item = list[last];
      list[last] = list[other];
      list[other] = item;
    }
    return list;
  }
}
