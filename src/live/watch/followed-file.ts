import { type BigIntStats, existsSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { Log } from "../../ingest/log.ts";
import { openReader } from "../../ingest/open-reader.ts";
import { fileChunks } from "../../input/chunks.ts";
import type { RecordReader } from "../../input/records.ts";
import { isSqlite } from "../../input/sqlite.ts";

/** How many bytes at each end of what was read tell that a file is still the same one. */
const COMPARED_BYTES = 4096;

export const identityOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** As `fileChunks`, but a file that has just gone has none. */
function* chunksIfAny(path: string, start: number, end: number): Generator<Buffer> {
  try {
    yield* fileChunks(path, start, end);
  } catch (error) {
    if (existsSync(path)) throw error;
  }
}

const bytesOf = (path: string, start: number, end: number) =>
  Buffer.concat(Array.from(chunksIfAny(path, start, end), (chunk) => Buffer.from(chunk)));

/** A database may change only in its write-ahead log, which lies beside it. */
function stateOfWal(path: string): string {
  const stats = statSync(`${path}-wal`, { bigint: true, throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeNs}`;
}

/** One file of a log, and how far it has been read. It may move, and keeps its name in the log. */
export class FollowedFile {
  readonly name: string;
  /** As they were when the file was last read. */
  stats: BigIntStats;
  readonly #log: Log;
  readonly #reader: RecordReader;
  #offset = 0;
  #wal = "";
  #path = "";
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);

  constructor(log: Log, name: string, stats: BigIntStats) {
    this.name = name;
    this.stats = stats;
    this.#log = log;
    this.#reader = openReader(log, name);
  }

  isUnchanged(stats: BigIntStats): boolean {
    const size = this.#reader.givenUp ? this.stats.size : BigInt(this.#offset);
    return (
      identityOf(stats) === identityOf(this.stats) &&
      stats.size === size &&
      stats.mtimeNs === this.stats.mtimeNs &&
      (!isSqlite(this.#head) || this.#wal === stateOfWal(this.#path))
    );
  }

  /** Whether the file at `path` holds what was read, so that reading can go on in it. */
  continuesAt(path: string): boolean {
    if (isSqlite(this.#head)) return false;
    const tail = bytesOf(path, this.#offset - this.#tail.length, this.#offset);
    return tail.equals(this.#tail) && bytesOf(path, 0, this.#head.length).equals(this.#head);
  }

  /**
   * Whether new content in this file replaces what was read, instead of following it: a JSON
   * document is saved again whole, a database changes, or a log's half-written end is cut off.
   */
  get isProvisional(): boolean {
    const { records, damage } = this.#log.factsOf(this.name);
    const isDocument = records === 1 && this.name.endsWith(".json");
    return isDocument || isSqlite(this.#head) || damage?.torn === true;
  }

  /** Reads what is new. */
  async readOn(path: string, stats: BigIntStats): Promise<void> {
    const log = this.#log;
    this.stats = stats;
    this.#path = path;
    this.#wal = stateOfWal(path);
    for (const chunk of chunksIfAny(path, this.#offset, Number(stats.size))) {
      if (this.#reader.givenUp) break;
      this.#remember(chunk);
      await this.#reader.write(chunk);
      log.packIfFull();
      // Lets signals through.
      await setImmediate();
    }
    await this.#reader.pause();
  }

  end(): Promise<void> {
    return this.#reader.end();
  }

  #remember(chunk: Buffer): void {
    const room = COMPARED_BYTES - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    const end = Buffer.concat([this.#tail, chunk.subarray(-COMPARED_BYTES)]);
    this.#tail = Buffer.from(end.subarray(-COMPARED_BYTES));
    this.#offset += chunk.length;
  }
}
