import { ZSTDDecoder } from "zstddec/stream";
import { UserError } from "../../model/user-error.ts";
import { WINDOW_SIZE } from "../scan/bytes.ts";
import type { Stage, Stop } from "./stage.ts";

/** The part of zstd's C interface that zstddec's WebAssembly exports. */
interface Library {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Negative for an error, zero at the end of a frame, and positive inside one. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const WINDOW_TOO_LARGE = -16;
const INPUT_SIZE = 2 ** 17;
const OUTPUT_SIZE = WINDOW_SIZE;

/** A `ZSTD_inBuffer` or `ZSTD_outBuffer`: the address of its bytes, their number, and a position. */
class Cursor {
  readonly address: number;
  readonly #library: Library;
  #view = new Uint32Array();

  constructor(library: Library, capacity: number) {
    this.#library = library;
    this.address = library.malloc(12 + capacity);
  }

  /** A view is emptied when the memory grows. */
  get #fields(): Uint32Array {
    if (this.#view.length === 0) {
      this.#view = new Uint32Array(this.#library.memory.buffer, this.address, 3);
    }
    return this.#view;
  }

  get position(): number {
    return this.#fields[2] ?? 0;
  }

  rewind(size: number): void {
    this.#fields.set([this.address + 12, size, 0]);
  }

  bytes(length: number): Uint8Array {
    return new Uint8Array(this.#library.memory.buffer, this.address + 12, length);
  }
}

// zstddec's own loop cannot pause for more input and never ends on corrupt data, so this module
// takes the instance that it loads and drives that.
const zstd = await new Promise<Library>((resolve, reject) => {
  const loader = new ZSTDDecoder();
  const adopt = loader._init;
  loader._init = (source) => {
    adopt(source);
    resolve(source.instance.exports as unknown as Library);
  };
  // If it sees `fetch`, it loads an HTTP client to read its own data, which takes 30 ms a thread.
  const fetch = Object.getOwnPropertyDescriptor(globalThis, "fetch");
  if (fetch?.configurable) Reflect.deleteProperty(globalThis, "fetch");
  const loading = loader.init();
  if (fetch) Object.defineProperty(globalThis, "fetch", fetch);
  loading.catch(reject);
});
const input = new Cursor(zstd, INPUT_SIZE);
const output = new Cursor(zstd, OUTPUT_SIZE);
/** Output is copied into one of these, as another stream may decode while the next stage has it. */
const spareBuffers: Buffer[] = [];

/** Decompresses any number of zstd frames. It holds a context only while inside one. */
export class Unzstd implements Stage {
  readonly #next: Stage;
  readonly #file: string;
  #context = 0;
  #begun = false;
  #corrupt = false;

  constructor(next: Stage, file: string) {
    this.#next = next;
    this.#file = file;
  }

  async write(bytes: Uint8Array): Promise<void> {
    const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(OUTPUT_SIZE);
    let more = bytes.length > 0;
    try {
      for (let at = 0; more && !this.#corrupt; ) {
        this.#decompress(bytes.subarray(at, at + INPUT_SIZE));
        at += input.position;
        const length = output.position;
        more = at < bytes.length || (length === OUTPUT_SIZE && this.#context !== 0);
        buffer.set(output.bytes(length));
        await this.#next.write(buffer.subarray(0, length));
      }
    } catch (error) {
      this.#release();
      throw error;
    } finally {
      spareBuffers.push(buffer);
    }
  }

  async stop({ final }: Stop): Promise<void> {
    const unfinished = this.#context === 0 ? undefined : "cut";
    const flaw = this.#corrupt ? "corrupt" : unfinished;
    if (final) this.#release();
    await this.#next.stop({ final, flaw });
  }

  /** Runs until the input is used up or the output is full. */
  #decompress(bytes: Uint8Array): void {
    this.#context ||= zstd.ZSTD_createDCtx();
    input.rewind(bytes.length);
    input.bytes(bytes.length).set(bytes);
    output.rewind(OUTPUT_SIZE);
    let status: number;
    do status = zstd.ZSTD_decompressStream(this.#context, output.address, input.address);
    while (status >= 0 && input.position < bytes.length && output.position < OUTPUT_SIZE);
    if (status <= 0) this.#release();
    this.#corrupt = status < 0;
    this.#begun ||= output.position > 0;
    if (status === WINDOW_TOO_LARGE && !this.#begun) {
      throw new UserError(
        `${this.#file}: its zstd window is larger than the limit of 128 MiB; pipe it in through \`zstd -dc --long=31\``,
      );
    }
  }

  #release(): void {
    zstd.ZSTD_freeDCtx(this.#context);
    this.#context = 0;
  }
}
