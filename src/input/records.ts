import type { Decoder, RecordSink } from "./decoder.ts";
import { utf16Of } from "./read-text.ts";
import { DecoderStage } from "./stream/decoder-stage.ts";
import { JsonStage } from "./stream/json-stage.ts";
import { NO_LOG, Sniffer, type Stage } from "./stream/stage.ts";

export const HEAD_FOR_DECODERS = 2 ** 16;
const GZIP = /^1f8b/;
/** A frame, or a skippable one. */
const ZSTD = /^(?:28b52ffd|5.2a4d18)/;

/** Even a module that is loaded takes longer to import than a small file takes to read. */
let gzip: typeof import("./stream/gzip.ts") | undefined;
let zstd: typeof import("./stream/zstd.ts") | undefined;

async function decompressing(head: Buffer, next: Stage, file: string): Promise<Stage> {
  const magic = head.toString("hex");
  if (GZIP.test(magic)) {
    gzip ??= await import("./stream/gzip.ts");
    return new gzip.Gunzip(next);
  }
  if (ZSTD.test(magic)) {
    zstd ??= await import("./stream/zstd.ts");
    return new zstd.Unzstd(next, file);
  }
  return next;
}

function asUtf8(head: Buffer, next: Stage): Stage {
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
  /** The bytes are no log, so there is no use in writing more. */
  givenUp = false;
  readonly #first: Stage;

  constructor(file: string, sink: RecordSink, decoders: readonly Decoder[] = []) {
    const syntax = new Sniffer((head) => {
      const decoder = decoders.find((candidate) => candidate.claims(head, file));
      return decoder ? new DecoderStage(decoder, sink, file) : new JsonStage(sink, file);
    }, HEAD_FOR_DECODERS);
    const text = new Sniffer((head) => asUtf8(head, syntax));
    this.#first = new Sniffer((head) => decompressing(head, text, file));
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

  async #unlessGivenUp(step: () => Promise<void> | void): Promise<void> {
    try {
      if (!this.givenUp) await step();
    } catch (error) {
      if (error !== NO_LOG) throw error;
      this.givenUp = true;
    }
  }
}
