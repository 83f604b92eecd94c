import { posix } from "node:path";
import { UserError } from "../model/user-error.ts";
import type { Decoder, RecordSink } from "./decoder.ts";
import { DEEPEST_ARCHIVE } from "./limits.ts";
import { utf16Of } from "./read-text.ts";
import { isSqlite } from "./sqlite.ts";
import type { ReadEntry } from "./stream/archive.ts";
import { DecoderStage } from "./stream/decoder-stage.ts";
import { JsonStage } from "./stream/json-stage.ts";
import {
  dockerUnwrapper,
  isDockerJson,
  PrefixRemover,
  prefixesIn,
} from "./stream/line-prefixes.ts";
import { GiveUp, Sniffer, type Stage, Unseen } from "./stream/stage.ts";

export const HEAD_FOR_DECODERS = 2 ** 16;

// How files begin, in hex.
const GZIP = /^1f8b/;
/** A frame, or a skippable one. */
const ZSTD = /^(?:28b52ffd|5.2a4d18)/;
const LENGTH_AND_ZSTD = /^0.{7}28b52ffd/;
const ZIP = /^504b0304/;
const PARQUET = /^50415231/;
const UNREADABLE: [start: RegExp, cause: string][] = [
  [/^fd377a585a00/, "it is compressed with xz; pipe it in through `xz -dc`"],
  [/^425a683.31415926/, "it is compressed with bzip2; pipe it in through `bzip2 -dc`"],
  [/^04224d18/, "it is compressed with lz4; pipe it in through `lz4 -dc`"],
  [/^377abcaf271c|^526172211a07/, "it is a 7z or rar archive; unpack it"],
  [/^fffe0000|^0000feff/, "it is in UTF-32; save it as UTF-8"],
  [
    /^(?:(?:0[9ad]|[2-7].)00){4}|^(?:00(?:0[9ad]|[2-7].)){4}/,
    "it is in UTF-16 with no byte-order mark; save it as UTF-8",
  ],
];

const GARBLED = "its compressed data is corrupt, so the records that it gave may be garbled";

const SPREADSHEET = /\.(?:xlsx|ods)$/i;

const isTar = (head: Buffer) => /^ustar(?:\0| {2}\0)/.test(head.toString("latin1", 257, 265));

/** Even a module that is loaded takes longer to import than a small file takes to read. */
let gzip: typeof import("./stream/gzip.ts") | undefined;
let zstd: typeof import("./stream/zstd.ts") | undefined;

function asUtf8(head: Buffer, next: Stage): Stage {
  const magic = head.toString("hex");
  const [, cause] = UNREADABLE.find(([start]) => start.test(magic)) ?? [];
  if (cause) throw new Unseen(cause);
  const encoding = utf16Of(head);
  if (!encoding) return next;
  const text = new TextDecoder(encoding);
  return {
    write: (bytes) => next.write(Buffer.from(text.decode(bytes, { stream: true }))),
    stop: (stop) => next.stop(stop),
  };
}

/**
 * Turns the bytes of one file or stream into records, as they come and in pieces of any size. It
 * holds back a record or a compressed block that is not yet whole. Await each call before the next.
 */
export class RecordReader {
  /** There is no use in writing more bytes. */
  givenUp = false;
  readonly #file: string;
  readonly #sink: RecordSink;
  readonly #decoders: readonly Decoder[];
  readonly #first: Stage;
  /** How many archives the file lies in. */
  #depth = 0;

  constructor(file: string, sink: RecordSink, decoders: readonly Decoder[] = []) {
    this.#file = file;
    this.#sink = sink;
    this.#decoders = decoders;
    const parsing = new Sniffer((head) => this.#parser(head), HEAD_FOR_DECODERS);
    const decoding = new Sniffer((head) => asUtf8(head, parsing));
    this.#first = new Sniffer((head) => this.#decompressor(head, decoding));
  }

  /** The caller may reuse the bytes once this has settled. */
  write(bytes: Uint8Array): Promise<void> {
    return this.#unlessGivenUp(() => this.#first.write(bytes));
  }

  /** That is all for now: every whole record is handed over, and a half-written one is `torn`. */
  pause(): Promise<void> {
    return this.#unlessGivenUp(() => this.#first.stop({ final: false }));
  }

  end(): Promise<void> {
    return this.#unlessGivenUp(() => this.#first.stop({ final: true }));
  }

  /** Damage is otherwise reported only for a file that has shown itself to be a log. */
  #reportingFlaws(next: Stage): Stage {
    return {
      write: (bytes) => next.write(bytes),
      stop: async (stop) => {
        await next.stop(stop);
        const isLog = (this.#sink.searchLimit ?? Infinity) === Infinity;
        if (stop.final && stop.flaw && !isLog)
          throw new Unseen("its compressed data is cut short or damaged");
        if (stop.flaw === "garbled" && isLog)
          throw new UserError(`${this.#file}: ${GARBLED}; audit a whole copy, or leave it out`);
      },
    };
  }

  async #decompressor(head: Buffer, next: Stage): Promise<Stage> {
    const magic = head.toString("hex");
    if (GZIP.test(magic)) {
      gzip ??= await import("./stream/gzip.ts");
      return new gzip.Gunzip(this.#reportingFlaws(next));
    }
    const lengthPrefixed = LENGTH_AND_ZSTD.test(magic);
    if (!lengthPrefixed && !ZSTD.test(magic)) return next;
    zstd ??= await import("./stream/zstd.ts");
    return new zstd.Unzstd(this.#reportingFlaws(next), this.#file, { lengthPrefixed });
  }

  async #parser(head: Buffer): Promise<Stage> {
    const [file, sink] = [this.#file, this.#sink];
    if (head.length === 0 && sink.named) throw new GiveUp("it is empty");
    if (isTar(head) || ZIP.test(head.toString("hex", 0, 4))) return this.#unpacker(head);
    if (PARQUET.test(head.toString("hex", 0, 4))) {
      await (await import("./parquet.ts")).readParquet(file, sink);
      throw new GiveUp();
    }
    const amongText = () => new JsonStage(sink, file, 1, { amongText: true });
    if (isDockerJson(head)) return new PrefixRemover(amongText(), dockerUnwrapper());
    const prefixes = prefixesIn(head);
    const decoder =
      prefixes !== "before-records" && this.#decoders.find((one) => one.claims(head, file));
    if (decoder) return new DecoderStage(decoder, sink, file);
    if (isSqlite(head)) throw new GiveUp("it is a database of no known agent; export it as JSON");
    if (!prefixes) return new JsonStage(sink, file);
    return new PrefixRemover(amongText());
  }

  async #unpacker(head: Buffer): Promise<Stage> {
    if (SPREADSHEET.test(this.#file)) throw new GiveUp("it is a spreadsheet; save it as CSV");
    if (this.#depth >= DEEPEST_ARCHIVE) throw new Unseen("it lies in too many archives; unpack it");
    const { Untar, readZip } = await import("./stream/archive.ts");
    if (isTar(head)) return new Untar(this.#readEntry);
    await readZip(this.#file, this.#readEntry);
    throw new GiveUp();
  }

  /** A file in an archive is named as if the archive were a folder: `logs.tgz/a/b.jsonl`. */
  readonly #readEntry: ReadEntry = async (name, content) => {
    const file = `${this.#file}${posix.join("/", name)}`;
    const reader = new RecordReader(file, this.#sink.entry?.(file) ?? this.#sink, this.#decoders);
    reader.#depth = this.#depth + 1;
    for await (const chunk of content) {
      await reader.write(chunk);
      if (reader.givenUp) break;
    }
    await reader.end();
  };

  async #unlessGivenUp(step: () => Promise<void> | void): Promise<void> {
    try {
      if (!this.givenUp) await step();
    } catch (error) {
      if (!(error instanceof GiveUp)) throw error;
      this.givenUp = true;
      if (error.message) this.#sink.unreadable?.(error.message, error instanceof Unseen);
    }
  }
}
