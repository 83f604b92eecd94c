import type { Decoder, RecordSink } from "../decoder.ts";
import { NO_LOG, type Stage, type Stop } from "./stage.ts";

/** Pushes bytes to a decoder, which is written to pull them. */
export class DecoderStage implements Stage {
  readonly #sink: RecordSink;
  readonly #reading: Promise<void>;
  #lastLine: number;
  /** Settles when the decoder asks for more, or has finished. */
  #hungry!: Promise<void>;
  #onHungry = () => {};
  #onFailure: (error: unknown) => void = () => {};
  #feed: ((bytes: Uint8Array | undefined) => void) | undefined;

  constructor(decoder: Decoder, sink: RecordSink, file: string, firstLine = 1) {
    const before = firstLine - 1;
    this.#sink = sink;
    this.#lastLine = before;
    const watched: RecordSink = {
      record: (record, line) => {
        this.#lastLine = before + line;
        sink.record(record, before + line);
      },
      damaged: (line) => sink.damaged(before + line),
      torn: () => sink.torn(),
      get selection() {
        return sink.selection;
      },
    };
    this.#awaitHunger();
    this.#reading = decoder.read(this.#chunks(), watched, file);
    this.#reading.then(
      () => this.#onHungry(),
      (error) => this.#onFailure(error),
    );
  }

  async write(bytes: Uint8Array): Promise<void> {
    await this.#hand(bytes);
    if (this.#sink.givenUp) throw NO_LOG;
  }

  async stop({ final, flaw }: Stop): Promise<void> {
    if (final) {
      await this.#hand(undefined);
      await this.#reading;
      if (flaw === "corrupt") this.#sink.damaged(this.#lastLine + 1);
    }
    if (flaw === "cut") this.#sink.torn();
  }

  async #hand(bytes: Uint8Array | undefined): Promise<void> {
    await this.#hungry;
    const feed = this.#feed;
    if (!feed) return this.#reading;
    this.#feed = undefined;
    this.#awaitHunger();
    feed(bytes);
    await this.#hungry;
  }

  #awaitHunger(): void {
    this.#hungry = new Promise((resolve, reject) => {
      this.#onHungry = resolve;
      this.#onFailure = reject;
    });
  }

  async *#chunks(): AsyncGenerator<Uint8Array> {
    for (;;) {
      const bytes = await new Promise<Uint8Array | undefined>((resolve) => {
        this.#feed = resolve;
        this.#onHungry();
      });
      if (!bytes) return;
      yield bytes;
    }
  }
}
