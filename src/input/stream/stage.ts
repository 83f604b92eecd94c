import { asBuffer, WINDOW_SIZE } from "../scan/bytes.ts";

/** Tells a stage that no more bytes are coming, and why. */
export interface Stop {
  /** False if more may come later, as when the writer is still at work. */
  final: boolean;
  /** The file goes on in another range, so an open record is damaged and not torn. */
  midFile?: boolean;
  /**
   * The compressed data stops midway, or is corrupt. It is `garbled` if some of the corrupt member
   * or frame has been passed on, as only its end shows whether it is sound.
   */
  flaw?: "cut" | "corrupt" | "garbled" | undefined;
}

/** One step on the way from a file's bytes to its records. Each call waits for the one before. */
export interface Stage {
  /** The caller may reuse the bytes afterwards. */
  write(bytes: Uint8Array): Promise<void> | void;
  stop(stop: Stop): Promise<void> | void;
}

/** Thrown to stop reading a file. A message tells the user why a log in it would go unread. */
export class GiveUp extends Error {}

/** What the file holds could not be seen, so it may be runs that the totals lack. */
export class Unseen extends GiveUp {}

/** Hands over decompressed bytes in pieces of the size that is quickest to scan. */
export async function writeInWindows(next: Stage, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length; at += WINDOW_SIZE) {
    await next.write(bytes.subarray(at, at + WINDOW_SIZE));
  }
}

const LONGEST_MAGIC = 8;

/** Gathers the first bytes of a stream, and lets them choose the stage that takes all of it. */
export class Sniffer implements Stage {
  readonly #enough: number;
  readonly #choose: (head: Buffer) => Promise<Stage> | Stage;
  #head: Buffer[] = [];
  #length = 0;
  #next: Stage | undefined;

  constructor(choose: (head: Buffer) => Promise<Stage> | Stage, enough = LONGEST_MAGIC) {
    this.#choose = choose;
    this.#enough = enough;
  }

  write(bytes: Uint8Array): Promise<void> | void {
    if (this.#next) return this.#next.write(bytes);
    this.#length += bytes.length;
    if (this.#length >= this.#enough) return this.#start([...this.#head, asBuffer(bytes)]);
    this.#head.push(Buffer.from(bytes));
  }

  async stop(stop: Stop): Promise<void> {
    if (!this.#next && (stop.final || this.#length >= LONGEST_MAGIC)) await this.#start(this.#head);
    await this.#next?.stop(stop);
  }

  async #start(pieces: readonly Buffer[]): Promise<void> {
    const head = (pieces.length === 1 && pieces[0]) || Buffer.concat(pieces);
    this.#head = [];
    this.#next = await this.#choose(head.subarray(0, this.#enough));
    await this.#next.write(head);
  }
}
