import type { Builder } from "../../builder/builder.ts";
import { asId, count, time } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import type { LossFacts } from "../../model/facts.ts";
import { isCopiedHeader, missingHeader, type RolloutHeader, readHeader } from "./header.ts";
import type { LineageNote } from "./lineage.ts";
import { BARE, NUMBERED, UNNUMBERED } from "./schemes.ts";
import { CodexThread } from "./thread.ts";
import { ThreadReader } from "./thread-reader.ts";

const HEAD_LOST: LossFacts = { cause: "lost", detail: "the start of the rollout is missing" };

/** The first line of a file from before records had envelopes. */
export const isBareHeader = (record: JsonObject): boolean =>
  record.type === undefined &&
  record.instructions !== undefined &&
  typeof record.id === "string" &&
  typeof record.timestamp === "string";

/** Splits a file into threads. Codex writes one to a file, but people join files end to end. */
class Rollout {
  readonly #out: Builder<LineageNote>;
  #reader: ThreadReader | undefined;
  #began: number | undefined;
  /** Threads whose headers may have been copied into the current one. */
  #ancestors = new Set<string | undefined>();

  constructor(out: Builder<LineageNote>) {
    this.#out = out;
  }

  read(record: JsonObject): void {
    if (record.type === "session_meta" && isObject(record.payload)) {
      this.#header(record, record.payload);
    } else if (isBareHeader(record)) this.#header(record, record);
    else if (!this.#reader) this.#headless(record).read(record);
    else if (this.#reader.thread.advance(record)) this.#reader.read(record);
  }

  #header(record: JsonObject, meta: JsonObject): void {
    const header = readHeader(meta, this.#out.file);
    const thread = this.#reader?.thread;
    const ordinal = count(record.ordinal);
    const written = time(record.timestamp);
    if (!thread) {
      if (isCopiedHeader(header, record, this.#out.file)) this.#headless(record);
      else this.#start(header, record, meta);
      return;
    }
    if (thread.header.missing && isCopiedHeader(header, record, this.#out.file)) {
      thread.advance(record);
      return;
    }
    const goesOn =
      ordinal === undefined ? (written ?? 0) >= (this.#began ?? 0) : ordinal > thread.position;
    const isUpdate = header.id === thread.header.id && goesOn && written !== this.#began;
    const followsHeader = ordinal === undefined && thread.position < this.#ancestors.size;
    const inCopy = !!ordinal && ordinal < (thread.header.ownFrom ?? 0);
    const mayBeCopy = inCopy || (!thread.own && (goesOn || followsHeader));
    const isAncestor = asId(meta.id) ? this.#ancestors.has(header.id) : this.#ancestors.size > 0;
    // The header that would have named it as an ancestor may be lost.
    const isCopy =
      (mayBeCopy && isAncestor) || (inCopy && isCopiedHeader(header, record, this.#out.file));
    if (!isUpdate && !isCopy) {
      this.#start(header, record, meta);
      return;
    }
    thread.advance(record);
    if (isCopy) {
      thread.noteFile(true);
      this.#ancestors.add(header.source);
    }
  }

  #headless(record: JsonObject): ThreadReader {
    const reader = this.#start(missingHeader(this.#out.file), record, {});
    reader.thread.session.lose(HEAD_LOST);
    return reader;
  }

  #start(header: RolloutHeader, record: JsonObject, meta: JsonObject): ThreadReader {
    const enveloped = record.ordinal === undefined ? UNNUMBERED : NUMBERED;
    const thread = new CodexThread(header, this.#out);
    thread.advance(record);
    this.#began = thread.time;
    this.#ancestors = new Set(header.source === undefined ? [] : [header.source]);
    this.#reader = new ThreadReader(
      thread,
      record.payload === undefined && record.ordinal === undefined ? BARE : enveloped,
      meta,
    );
    return this.#reader;
  }
}

export function openRollout(out: Builder<LineageNote>) {
  const rollout = new Rollout(out);
  return (record: JsonObject): void => rollout.read(record);
}
