import { backslashesIn, TOP_BITS, type Window } from "./bytes.ts";

const LONGEST_SHARED = 96;
const SLOT_BITS = 10;
const WORDS_A_SLOT = 1 + LONGEST_SHARED / 4;

/** Names, ids and paths recur from record to record, and are quicker to compare than to decode. */
const recent: (string | undefined)[] = new Array(2 ** SLOT_BITS).fill("");
/** For each of those, the number of its bytes and then the bytes. */
const recentWords = new Int32Array(recent.length * WORDS_A_SLOT);

/** Text that stands for itself in a JSON string, one byte a character. */
export const PLAIN = /^[ !#-[\]-~]*$/;

/** Whether the bytes at `start` spell an ASCII string. */
export function spells(bytes: Buffer, start: number, string: string): boolean {
  for (let index = 0; index < string.length; index++) {
    if (bytes[start + index] !== string.charCodeAt(index)) return false;
  }
  return true;
}

function parsed(bytes: Buffer, start: number, end: number): string | undefined {
  try {
    return JSON.parse(`"${bytes.toString("utf8", start, end)}"`);
  } catch {
    return undefined;
  }
}

/** Whether four bytes hold an escape, a control character or more than ASCII. */
const needsDecoding = (word: number) =>
  ((word | (word - 0x20202020)) & TOP_BITS) !== 0 || backslashesIn(word) !== 0;

function remember({ bytes, words }: Window, start: number, end: number, slot: number) {
  let index = slot * WORDS_A_SLOT;
  let plain = true;
  recentWords[index] = end - start;
  for (let at = start; at < end; at += 4) {
    const word = words.getInt32(Math.min(at, end - 4), true);
    recentWords[++index] = word;
    if (needsDecoding(word)) plain = false;
  }
  recent[slot] = plain ? bytes.toString("latin1", start, end) : parsed(bytes, start, end);
  return recent[slot];
}

function decodeUnshared({ bytes, text }: Window, start: number, end: number): string | undefined {
  const short = end - start < 4 ? text.slice(start, end) : undefined;
  return short !== undefined && PLAIN.test(short) ? short : parsed(bytes, start, end);
}

/** The string that some bytes between quotes stand for, unless they are not valid JSON. */
export function decodeString(window: Window, start: number, end: number): string | undefined {
  const length = end - start;
  if (length < 4 || length > LONGEST_SHARED) return decodeUnshared(window, start, end);

  const { words } = window;
  const last = words.getInt32(end - 4, true);
  const ends = (words.getInt32(start, true) + Math.imul(last, 31) + length) | 0;
  const slot = Math.imul(ends, 0x9e3779b1) >>> (32 - SLOT_BITS);
  let index = slot * WORDS_A_SLOT;
  let same = recentWords[index++] === length;
  for (let at = start; same && at < end - 4; at += 4) {
    same = recentWords[index++] === words.getInt32(at, true);
  }
  return same && recentWords[index] === last ? recent[slot] : remember(window, start, end, slot);
}
