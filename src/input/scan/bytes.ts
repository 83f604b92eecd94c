export const TAB = 0x09;
export const NEWLINE = 0x0a;
export const RETURN = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const SLASH = 0x2f;
export const ZERO = 0x30;
export const NINE = 0x39;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_ARRAY = 0x5d;
export const LETTER_F = 0x66;
export const LETTER_N = 0x6e;
export const LETTER_T = 0x74;
export const LETTER_U = 0x75;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const LAST_ASCII = 0x7f;

/** Whether a character stands for itself in a JSON string, in one byte. */
export const isPlain = (code: number): boolean =>
  code >= SPACE && code <= LAST_ASCII && code !== BACKSLASH && code !== QUOTE;

/** As in `\u00e9`. No UTF-16 unit takes more bytes. */
export const LONGEST_ESCAPE = 6;

export const TOP_BITS = 0x80808080 | 0;

/** The top bit of each of four bytes that is a backslash. */
export function backslashesIn(word: number): number {
  const differs = word ^ 0x5c5c5c5c;
  return ~(((differs & 0x7f7f7f7f) + 0x7f7f7f7f) | differs) & TOP_BITS;
}

export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

export const wordsOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The best size for a window. V8 maps fresh pages for each string over 128 KiB, which is slow. */
export const WINDOW_SIZE = 120 * 2 ** 10;

/** Some bytes in the three forms in which they are quickest to index, search and hash. */
export class Window {
  readonly bytes: Buffer;
  /** One character a byte. A slice of it keeps all of it alive, so none may be handed out. */
  readonly text: string;
  readonly words: DataView;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.text = bytes.toString("latin1");
    this.words = wordsOf(bytes);
  }

  /** Where the line that holds `at` ends: at its newline, or with the window. */
  endOfLine(at: number): number {
    const newline = this.text.indexOf("\n", at);
    return newline < 0 ? this.text.length : newline;
  }
}
