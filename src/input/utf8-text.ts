import { isAscii, isUtf8, transcode } from "node:buffer";
import { MOST_BYTES_A_UNIT, Text } from "./text.ts";

/** Enough bytes for some units, and for the character that a cut may spoil. */
const spanOf = (length: number) => MOST_BYTES_A_UNIT * (length + 1);

const unitsIn = (utf8: Buffer) => transcode(utf8, "utf8", "utf16le").length / 2;

/** A string that is still in the UTF-8 that it was read from, as protobuf holds it. */
export class Utf8Text extends Text {
  readonly bytes: Buffer;
  #valid: boolean | undefined;
  #size: number | undefined;

  constructor(bytes: Buffer) {
    super();
    this.bytes = bytes;
  }

  /** Otherwise its string has replacement characters that its bytes do not. */
  get valid(): boolean {
    this.#valid ??= isUtf8(this.bytes);
    return this.#valid;
  }

  get size(): number {
    if (isAscii(this.bytes)) return this.bytes.length;
    this.#size ??= this.valid ? unitsIn(this.bytes) : this.toString().length;
    return this.#size;
  }

  toString(): string {
    return this.bytes.toString();
  }

  override head(length: number): string {
    return this.bytes.toString("utf8", 0, spanOf(length)).slice(0, length);
  }

  override tail(length: number): string {
    return this.bytes.toString("utf8", this.bytes.length - spanOf(length)).slice(-length);
  }

  override includes(marker: string): boolean {
    return this.bytes.includes(marker);
  }
}
