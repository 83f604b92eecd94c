import type { Selection } from "./selection.ts";

const LONGEST_GUESSED = 64;

/**
 * A place among the members of an object. Programs write keys in the same order each time, so the
 * scanner guesses the next one and only has to compare its bytes.
 */
export class Guess {
  latest: Member | undefined = undefined;
  /** Kinds of record take turns. */
  earlier: Member | undefined = undefined;

  note(member: Member): void {
    this.earlier = this.latest;
    this.latest = member;
  }

  forget(): void {
    this.latest = this.earlier = undefined;
  }
}

/** A key that objects have at one place in a record. */
export class Member {
  readonly key: string;
  /** What to take of its value, if anything. */
  readonly selection: Selection | undefined;
  /** The length of `"key":` in bytes. */
  readonly length: number;
  /** The member that follows it, and the one that opens its value. */
  readonly next = new Guess();
  readonly first = new Guess();
  /** Its last four bytes, and then the others from the start. Empty if it is never guessed. */
  readonly words: number[] = [];

  constructor(key: string, selection: Selection | undefined) {
    // As the name of a property, a string is stored once and compared by its address.
    this.key = Object.keys({ [key]: null })[0] ?? key;
    this.selection = selection;
    const bytes = Buffer.from(`${JSON.stringify(key)}:`);
    this.length = bytes.length;
    if (key === "" || key.length > LONGEST_GUESSED) return;
    this.words.push(bytes.readInt32LE(bytes.length - 4));
    for (let at = 0; at < bytes.length - 4; at += 4) this.words.push(bytes.readInt32LE(at));
  }

  standsAt(window: DataView, at: number, end: number): boolean {
    const { words } = this;
    const last = at + this.length - 4;
    if (last + 4 > end || words.length === 0 || window.getInt32(last, true) !== words[0])
      return false;
    for (let index = 1, next = at; next < last; next += 4) {
      if (window.getInt32(next, true) !== words[index++]) return false;
    }
    return true;
  }
}
