import { ZSTDDecoder } from "zstddec/stream";
import { UserError } from "../../model/user-error.ts";
import { NEWLINE, OPEN_OBJECT, WINDOW_SIZE } from "../scan/bytes.ts";
import { type Stage, type Stop, writeInWindows } from "./stage.ts";

// The layout of frames and blocks is that of RFC 8878, section 3.1.

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
/** Enough for a skippable frame's length, or to tell how long a frame's header is. */
const SHORTEST_FRAME = 8;
const BLOCK_HEADER = 3;
const REPEATED_BYTE_BLOCK = 1;
const LARGEST_BLOCK = 2 ** 17;
const CHECKSUM = 4;
const LARGEST_WINDOW = 2 ** 27;
const COLLECTOR_LENGTH = 4;

const zstd = new ZSTDDecoder();
const loaded = zstd.init();

/**
 * Decodes one frame. The library pulls its input and cannot wait for more, so it is given one whole
 * block at a time, for which it has exactly one output.
 */
class Frame {
  readonly hasChecksum: boolean;
  hasOutput = false;
  #next: Uint8Array | undefined;
  readonly #outputs = zstd.decodeStreaming(this.#inputs());

  constructor(header: Buffer) {
    this.hasChecksum = (header.readUInt8(4) & 0b100) !== 0;
    this.decode(header);
  }

  /** Returns nothing if the block before was corrupt: the library then never asks for another. */
  decode(block: Uint8Array): Uint8Array | undefined {
    this.#next = block;
    const { value } = this.#outputs.next();
    return this.#next ? undefined : value;
  }

  /** Frees the library's buffers, and says whether the frame was whole and sound. */
  close(): boolean {
    try {
      return this.#outputs.next().done === true;
    } catch {
      return false;
    }
  }

  *#inputs(): Generator<Uint8Array> {
    for (let input = this.#next; input; input = this.#next) {
      this.#next = undefined;
      yield input;
    }
  }
}

/** The header of the frame that `bytes` begin with, if all of it is there. */
function frameHeader(bytes: Buffer): { header: Buffer; window: number } | undefined {
  const flags = bytes.readUInt8(4);
  const singleSegment = (flags >> 5) & 1;
  const sizeBytes = [singleSegment, 2, 4, 8][flags >> 6] ?? 0;
  const length = 6 - singleSegment + ([0, 1, 2, 4][flags & 3] ?? 0) + sizeBytes;
  if (bytes.length < length) return undefined;
  const window = singleSegment
    ? bytes.readUIntLE(length - sizeBytes, Math.min(sizeBytes, 6))
    : 2 ** (10 + (bytes.readUInt8(5) >> 3));
  return { header: bytes.subarray(0, length), window };
}

/** Decompresses any number of zstd frames. */
export class Unzstd implements Stage {
  readonly #next: Stage;
  readonly #file: string;
  /** The Collector's file exporter writes the length of each frame before it. */
  readonly #lengthBytes: number;
  #held = Buffer.alloc(0);
  #toSkip = 0;
  #frame: Frame | undefined;
  #output: Uint8Array[] = [];
  #outputSize = 0;
  #firstByte: number | undefined;
  #corrupt = false;

  constructor(next: Stage, file: string, { lengthPrefixed = false } = {}) {
    this.#next = next;
    this.#file = file;
    this.#lengthBytes = lengthPrefixed ? COLLECTOR_LENGTH : 0;
  }

  async write(chunk: Uint8Array): Promise<void> {
    let bytes = Buffer.concat([this.#held, chunk]);
    await loaded;
    try {
      for (let used = 1; used > 0 && !this.#corrupt; bytes = bytes.subarray(used)) {
        used = this.#frame ? this.#readBlock(bytes, this.#frame) : this.#openFrame(bytes);
        if (this.#outputSize >= WINDOW_SIZE) await this.#passOn();
      }
      await this.#passOn();
    } catch (error) {
      this.#frame?.close();
      throw error;
    }
    if (!this.#corrupt) this.#held = bytes;
  }

  async stop({ final }: Stop): Promise<void> {
    const unfinished = this.#frame || this.#held.length + this.#toSkip > 0 ? "cut" : undefined;
    if (final) this.#frame?.close();
    const corrupt = this.#frame?.hasOutput ? "garbled" : "corrupt";
    await this.#next.stop({ final, flaw: this.#corrupt ? corrupt : unfinished });
  }

  /** Returns how many bytes it used, which is 0 if it needs more. So does `#readBlock`. */
  #openFrame(prefixed: Buffer): number {
    if (this.#toSkip > 0) {
      const skipped = Math.min(this.#toSkip, prefixed.length);
      this.#toSkip -= skipped;
      return skipped;
    }
    const bytes = prefixed.subarray(this.#lengthBytes);
    if (bytes.length < SHORTEST_FRAME) return 0;
    const magic = bytes.readUInt32LE(0);
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
      this.#toSkip = bytes.readUInt32LE(4);
      return this.#lengthBytes + SHORTEST_FRAME;
    }
    this.#corrupt = magic !== FRAME_MAGIC;
    const { header, window = 0 } = (!this.#corrupt && frameHeader(bytes)) || {};
    if (!header) return 0;
    if (window > LARGEST_WINDOW && this.#firstByte === undefined) {
      throw new UserError(
        `${this.#file}: its zstd window is larger than the limit of 128 MiB; pipe it in through \`zstd -dc --long=31\``,
      );
    }
    this.#corrupt = window > LARGEST_WINDOW;
    if (!this.#corrupt) this.#frame = new Frame(header);
    return this.#lengthBytes + header.length;
  }

  #readBlock(bytes: Buffer, frame: Frame): number {
    if (bytes.length < BLOCK_HEADER) return 0;
    const header = bytes.readUIntLE(0, BLOCK_HEADER);
    const [isLast, type, size] = [(header & 1) === 1, (header >> 1) & 3, header >> 3];
    const content = type === REPEATED_BYTE_BLOCK ? 1 : size;
    const length = BLOCK_HEADER + content + (isLast && frame.hasChecksum ? CHECKSUM : 0);
    this.#corrupt = size > LARGEST_BLOCK;
    if (this.#corrupt || bytes.length < length) return 0;
    const output = frame.decode(bytes.subarray(0, length));
    this.#corrupt = !output || (isLast && !frame.close());
    if (!output || this.#corrupt) return 0;
    this.#keep(output);
    frame.hasOutput ||= output.length > 0;
    if (!isLast) return length;
    this.#frame = undefined;
    // The Collector ends no request with a newline, and citations should tell them apart.
    if (this.#lengthBytes > 0 && this.#firstByte === OPEN_OBJECT) this.#keep(Buffer.of(NEWLINE));
    return length;
  }

  #keep(output: Uint8Array): void {
    this.#firstByte ??= output[0];
    this.#output.push(output);
    this.#outputSize += output.length;
  }

  #passOn(): Promise<void> {
    this.#outputSize = 0;
    return writeInWindows(this.#next, Buffer.concat(this.#output.splice(0)));
  }
}
