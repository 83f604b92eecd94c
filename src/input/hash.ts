const rotate = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** A 64-bit hash in two 32-bit halves. It guards against chance, not against a forger. */
export class Hash {
  high = 0;
  low = 0;

  /** Afterwards every bit depends on every bit before, and on every bit of `word`. */
  add(word: number): void {
    const high = avalanche((this.high ^ word) + this.low + 0x7f4a7c15);
    this.low = avalanche(this.low + high + Math.imul(word, 0x9e3779b1));
    this.high = avalanche(high ^ this.low);
  }

  addHash({ high, low }: Hash): void {
    this.low ^= low;
    this.add(high);
  }

  /** Starts afresh, and takes in some bytes. */
  ofBytes(bytes: DataView, start: number, end: number): this {
    let high = Math.imul(end - start, 0x9e3779b1) ^ 0x243f6a88;
    let low = 0x13198a2e;
    let at = start;
    // The two halves of a step do not wait for each other, so the processor works on both at once.
    for (; at + 8 <= end; at += 8) {
      const first = Math.imul(high ^ Math.imul(bytes.getInt32(at, true), 0x85ebca6b), 0xcc9e2d51);
      const second = Math.imul(
        low ^ Math.imul(bytes.getInt32(at + 4, true), 0xc2b2ae35),
        0x1b873593,
      );
      high = (rotate(first, 15) + second) | 0;
      low = rotate(second, 13) ^ high;
    }
    this.high = high;
    this.low = low;
    if (at + 4 <= end) {
      this.add(bytes.getInt32(at, true));
      at += 4;
    }
    let rest = 0;
    for (; at < end; at++) rest = (rest << 8) | bytes.getUint8(at);
    this.add(rest);
    return this;
  }
}
