import { BACKSLASH, backslashesIn, LONGEST_ESCAPE, type Window, wordsOf } from "./scan/bytes.ts";

// Between UTF-8 and the inside of a JSON string, bytes to bytes, which takes half as long as going
// by way of a string.

const SCRATCH_SIZE = 2 ** 19;

const spell = (byte: number) => JSON.stringify(String.fromCharCode(byte)).slice(1, -1);

const scratch = wordsOf(Buffer.alloc(SCRATCH_SIZE));

/** How each byte is written: one or two bytes, and above them how many. 0 if it takes more. */
const SPELLINGS = Uint32Array.from({ length: 256 }, (_, byte) => {
  const written = spell(byte);
  if (written.length > 2) return 0;
  return written.charCodeAt(0) | (written.charCodeAt(1) << 8) | (written.length << 16);
});

/** What each byte stands for after a backslash. 0 for `u`, and for what is no escape. */
const MEANINGS = new Uint8Array(256);
for (const letter of '"\\/bfnrt') {
  MEANINGS[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);
}

const writeLong = (byte: number, into: DataView, at: number) =>
  Buffer.from(into.buffer, into.byteOffset + at).write(spell(byte));

/** UTF-8 as `JSON.stringify` would write it between its quotes. Valid until the next call. */
export function escaped(utf8: Uint8Array): DataView {
  const end = utf8.length;
  const room = LONGEST_ESCAPE * end;
  const into = room <= SCRATCH_SIZE ? scratch : wordsOf(Buffer.allocUnsafe(room));
  let length = 0;
  for (let at = 0; at < end; at++) {
    for (; at < end; at++) {
      const spelling = SPELLINGS[utf8[at] ?? 0] ?? 0;
      if (spelling === 0) break;
      into.setUint16(length, spelling, true);
      length = (length + (spelling >>> 16)) | 0;
    }
    if (at < end) length += writeLong(utf8[at] ?? 0, into, length);
  }
  return new DataView(into.buffer, into.byteOffset, length);
}

/** The UTF-8 that the bytes between two quotes stand for. Nothing if they hold a `\u` or a bad escape. */
export function unescaped({ words: from }: Window, start: number, end: number): Buffer | undefined {
  const utf8 = Buffer.allocUnsafe(end - start);
  const into = wordsOf(utf8);
  let length = 0;
  for (let at = start; at < end; ) {
    // Four bytes are copied at once, and written over from the first backslash on.
    while (at + 4 < end) {
      const word = from.getInt32(at, true);
      into.setInt32(length, word, true);
      const backslashes = backslashesIn(word);
      if (backslashes !== 0) {
        const plain = (31 - Math.clz32(backslashes & -backslashes)) >> 3;
        at = (at + plain) | 0;
        length = (length + plain) | 0;
        break;
      }
      at = (at + 4) | 0;
      length = (length + 4) | 0;
    }
    let byte = from.getUint8(at++);
    if (byte === BACKSLASH) byte = MEANINGS[from.getUint8(at++)] ?? 0;
    if (byte === 0) return undefined;
    into.setUint8(length++, byte);
  }
  return utf8.subarray(0, length);
}
