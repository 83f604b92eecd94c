import { createGunzip } from "node:zlib";
import { asBuffer, WINDOW_SIZE } from "../scan/bytes.ts";
import { type Stage, type Stop, writeInWindows } from "./stage.ts";

/** Compressed bytes a step. It bounds the output that is held at once, to a thousand times this. */
const STEP = 2 ** 15;

/** Room for what most steps give, as zlib waits for this thread each time that it is full. */
const OUTPUT_SIZE = 3 * WINDOW_SIZE;

const MAGIC = Buffer.from("1f8b08", "hex");

/** zlib drops the output of a step that fails, so a step ends where another member may begin. */
function* stepsOf(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; ) {
    const most = bytes.subarray(at, at + STEP);
    const member = most.indexOf(MAGIC, 1);
    const step = member < 0 ? most : most.subarray(0, member);
    at += step.length;
    yield step;
  }
}

/** Decompresses any number of gzip members. */
export class Gunzip implements Stage {
  readonly #next: Stage;
  readonly #stream = createGunzip({ chunkSize: OUTPUT_SIZE });
  readonly #output: Buffer[] = [];
  #written = 0;
  #flaw: Stop["flaw"];
  #memberHasOutput = false;
  #wake = () => {};

  constructor(next: Stage) {
    this.#next = next;
    this.#stream
      .on("data", (bytes: Buffer) => {
        this.#output.push(bytes);
        this.#memberHasOutput = true;
      })
      .on("error", ({ code }: NodeJS.ErrnoException) => {
        if (code === "Z_BUF_ERROR") this.#flaw = "cut";
        else this.#flaw = this.#memberHasOutput ? "garbled" : "corrupt";
      })
      .on("close", () => this.#wake());
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (const step of stepsOf(asBuffer(bytes))) {
      if (this.#flaw) return;
      if (MAGIC.equals(step.subarray(0, MAGIC.length))) this.#memberHasOutput = false;
      const paddingOnly = this.#stream.bytesWritten < this.#written;
      this.#written += step.length;
      if (!paddingOnly) await this.#run(() => this.#stream.write(step, () => this.#wake()));
      // zlib stops at a zero byte after a member, and says nothing of what it leaves unread.
      const unread = this.#written - this.#stream.bytesWritten;
      if (unread > 0 && step.subarray(-unread).some((byte) => byte !== 0)) this.#flaw ??= "corrupt";
    }
  }

  async stop({ final }: Stop): Promise<void> {
    if (final && !this.#stream.destroyed) await this.#run(() => this.#stream.end());
    await this.#passOn();
    await this.#next.stop({ final, flaw: this.#flaw });
  }

  /** zlib works on a thread of its own, while the next stage reads what the step before gave. */
  async #run(action: () => void): Promise<void> {
    const ran = new Promise<void>((resolve) => {
      this.#wake = resolve;
      action();
    });
    await this.#passOn();
    await ran;
    while (this.#stream.read() !== null);
  }

  async #passOn(): Promise<void> {
    for (const bytes of this.#output.splice(0)) await writeInWindows(this.#next, bytes);
  }
}
