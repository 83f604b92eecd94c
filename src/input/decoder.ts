import type { JsonObject } from "./json.ts";
import type { FieldSelection } from "./scan/selection.ts";

/** Gives the record being read again, with the parts that the selection left out. */
export interface RecordSource {
  whole(): JsonObject;
}

/** Takes what a file holds, in order. */
export interface RecordSink {
  record(record: JsonObject, line: number, source?: RecordSource): void;
  damaged(line: number): void;
  /** The last record stops midway. */
  torn(): void;
  /** A log that was torn for now has been written on, and ends with a whole record. */
  mended?(): void;
  /** The parts that it needs of the next record; all, by default. */
  readonly selection?: FieldSelection;
  /** The user named the file, and not just its folder. */
  readonly named?: boolean;
  /** After how many bytes to give the file up. Infinite once it has had a record that it knows. */
  readonly searchLimit?: number;
  /** The file may hold a log, and cannot be read, or not to its end. */
  unreadable?(cause: string, unseen?: boolean): void;
  /** The file is an archive: returns the sink for a file in it. By default, this one takes all. */
  entry?(file: string): RecordSink;
}

/** A place at which reading may begin, and the line of the record there. */
export interface Cut {
  start: number;
  line: number;
}

/** Reads a syntax other than JSON. */
export interface Decoder {
  /** Asked before a file is taken for JSON, with its first decompressed bytes. */
  claims(head: Uint8Array, file: string): boolean;
  /** A chunk is valid only until the next one is asked for. */
  read(chunks: AsyncIterable<Uint8Array>, sink: RecordSink, file: string): Promise<void>;
  /** The first cut at or after each of some rising places. `read` takes each part as a file. */
  cutsNear?(places: readonly number[], file: string): Cut[];
}
