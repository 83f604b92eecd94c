import { fingerprint } from "../../input/fingerprint.ts";
import { type Text, textOf } from "../../input/text.ts";

const ENOUGH_AT_LIMIT = 3;
const SHORTEST_LIMIT = 8;
const SHORTEST_LIMIT_OF_A_PAIR = 32;
const FEWEST_TO_BE_CONSTANT = 4;
const MOST_DEPTH = 4;

/** What the text of one field shows of a limit that cuts it without saying so. */
export interface Lengths {
  shortest: number;
  longest: number;
  /** Fingerprints of a few of the longest values, and of a few of those that trail off in dots. */
  atLongest: Set<number>;
  elided: Set<number>;
  /** How many values there were, and the fingerprints of the first two that differ. */
  count: number;
  distinct: Set<number>;
}

export const noLengths = (): Lengths => ({
  shortest: Infinity,
  longest: 0,
  atLongest: new Set(),
  elided: new Set(),
  count: 0,
  distinct: new Set(),
});

function measureText(lengths: Lengths, text: Text): void {
  const { size } = text;
  if (size === 0) return;
  const { atLongest, elided } = lengths;
  lengths.shortest = Math.min(lengths.shortest, size);
  if (size < lengths.longest) return;
  if (size > lengths.longest) {
    lengths.longest = size;
    atLongest.clear();
    elided.clear();
  }
  if (atLongest.size < ENOUGH_AT_LIMIT) atLongest.add(fingerprint(text));
  if (elided.size < ENOUGH_AT_LIMIT && /(…|\.\.\.)$/.test(text.tail(3)))
    elided.add(fingerprint(text));
}

/** Takes in a text, or those inside a value. */
export function measureLengths(lengths: Lengths, value: unknown, depth = 0): void {
  if (depth === 0) {
    lengths.count++;
    if (lengths.distinct.size < 2) lengths.distinct.add(fingerprint(value));
  }
  const text = textOf(value);
  if (text) measureText(lengths, text);
  else if (depth < MOST_DEPTH && typeof value === "object" && value !== null) {
    for (const part of Object.values(value)) measureLengths(lengths, part, depth + 1);
  }
}

export function bothLengths(a: Lengths, b: Lengths): Lengths {
  const longest = Math.max(a.longest, b.longest);
  const reaching = [a, b].filter((one) => one.longest === longest);
  return {
    shortest: Math.min(a.shortest, b.shortest),
    longest,
    count: a.count + b.count,
    distinct: new Set([...a.distinct, ...b.distinct].slice(0, 2)),
    atLongest: new Set(reaching.flatMap(({ atLongest }) => [...atLongest])),
    elided: new Set(reaching.flatMap(({ elided }) => [...elided])),
  };
}

/** The values differ in length, as hashes would not. */
export const isVaried = ({ shortest, longest }: Lengths): boolean => shortest < longest;

export const isConstant = ({ count, distinct }: Lengths): boolean =>
  count >= FEWEST_TO_BE_CONSTANT && distinct.size === 1;

const isPowerOfTwo = (length: number) => Number.isInteger(Math.log2(length));

/** The longest values differ but share one length: a round one, or they trail off in dots. */
export function showsLimit({ longest, atLongest, elided }: Lengths): boolean {
  const distinct = Math.min(atLongest.size, ENOUGH_AT_LIMIT);
  if (longest < SHORTEST_LIMIT || distinct < 2) return false;
  // Two texts often share a length, as two versions of one prompt do, so theirs must be rounder.
  const stepOfPair = longest < 5000 ? 50 : 500;
  const step = distinct < ENOUGH_AT_LIMIT ? stepOfPair : 10;
  const round = longest % step === 0 || isPowerOfTwo(longest) || isPowerOfTwo(longest + 1);
  const telling = distinct >= ENOUGH_AT_LIMIT || longest >= SHORTEST_LIMIT_OF_A_PAIR;
  return elided.size >= distinct || (round && telling);
}
