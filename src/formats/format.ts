import type { Decoder } from "../input/decoder.ts";
import type { JsonObject } from "../input/json.ts";
import type { Facts, FactTable, LossFacts, Position, SessionFacts } from "../model/facts.ts";
import type { Scheme } from "../model/scheme.ts";
import type { ToolTable } from "./tools.ts";

/** One logging format: the only kind of code that knows a vendor's names. */
export interface Format<Kept = unknown> {
  id: string;
  title: string;
  /** One for each dialect or era whose abilities differ. */
  schemes: readonly [Scheme, ...Scheme[]];
  /**
   * Every path that `recognises` or the reader touches, as in `message.content[].name`; `*` is any
   * key. A path yields all that lies under it, and the rest of a record may be skipped.
   */
  fields: readonly string[];
  /** Like `fields`, but a string at such a path may come as a `Text`: read it with `textOf`. */
  bulk?: readonly string[];
  /** The paths whose values tell kinds of record apart, for the gate. By default, `type`. */
  kinds?: readonly string[];
  /** Its records come wrapped. `fields`, `recognises` and the reader then see the unwrapped ones. */
  envelope?: Envelope;
  /** How many of a file's first records come whole. What it does not list is then `bulk`. */
  wholeRecords?: number;
  /** For files that are not JSON. */
  decoder?: Decoder;
  /** A child never shares a file with its parent, so a damaged line cannot hide a whole child. */
  childrenHaveOwnFiles?: true;
  /** Its reader remembers nothing from record to record, so threads may share one large file. */
  stateless?: true;
  /** Reading starts over at such a record, as in a new file, so a thread may begin there. */
  startsAfresh?(record: JsonObject): boolean;
  /**
   * All that its reader learns from the folder of a file. If that and the name are those of a
   * longer file which begins with the same bytes, the file is not read.
   */
  folderSays?(file: string): string;
  /** For a format that is not built in: plain data from which another thread makes the same. */
  recipe?: unknown;
  /** Where the producer keeps its logs, relative to the home folder. */
  homes?: readonly string[];
  /** Asked of a file's first records until some format says yes; of every record in an envelope. */
  recognises(record: JsonObject, file: string): boolean;
  /**
   * Starts on a file. There is no call at its end, since a live log has none: whatever needs
   * later records or other files is left as a note.
   */
  open(out: Output<Kept>, options: ReadOptions, file: string): (record: JsonObject) => void;
  /**
   * Turns one group's notes, in file and line order, into rows, given all that the reader `saw`.
   * It may run again as notes arrive.
   */
  resolve?(
    notes: readonly Note<Kept>[],
    out: Output<never>,
    group: string,
    seen: ReadonlySet<string>,
  ): void;
  /** What the user should know of the reading so far, a line each, given all that it `saw`. */
  warnings?(seen: ReadonlySet<string>): string[];
  /** What every session may have lost, given all that it `saw`. */
  losses?(seen: ReadonlySet<string>): LossFacts[];
}

/** A container, such as an OTLP request, whose records may belong to different formats. */
export interface Envelope {
  /** The paths of the container that `unwrap` touches. */
  fields: readonly string[];
  /** As a format's `bulk`. Every format that it wraps must take a `Text` for what stood there. */
  bulk?: readonly string[];
  decoder?: Decoder;
  recognises(container: JsonObject): boolean;
  /** `source` is the part of the container that the record came from, for its line. */
  unwrap(container: JsonObject, take: (record: JsonObject, source: object) => void): void;
}

export interface ReadOptions {
  /** Whether to fill the `…Text` facts. */
  showContent: boolean;
  /** What the user says that tools do. It wins over what a format says. */
  tools: ToolTable;
}

export interface Note<Kept> extends Position {
  value: Kept;
}

/** Where a format puts what it reads. Rows are cited to the record being read. */
export interface Output<Kept = unknown> {
  session(id: string, facts: SessionFacts): void;
  /** Takes ownership of `facts`, which must not change afterwards. The session need not have been announced. */
  add<T extends FactTable>(table: T, session: string, key: string, facts: Facts[T]): void;
  /** Keeps small, plain, final data for `resolve`. Of notes with one group and key, one is kept. */
  note(group: string, key: string | number, value: Kept): void;
  /** A note that the reader goes on filling in. Call what it returns after each change. */
  draft(group: string, key: string | number, value: Kept): () => void;
  /** Cites the next rows to a note, or to an object inside a record of many lines. */
  cite(source: Position | JsonObject): void;
  /** The next rows are from this edition of their session's log. Only the highest one counts. */
  edition(edition: number): void;
  /** Counts and names a kind of record that the reader does not know. */
  unknownType(name: string): void;
  /** Remembers a name for `warnings` and `losses`. A format keeps no state itself, as threads share its work. */
  saw(name: string): void;
  /** Whether this thread is known to have seen a name. It may save work, but decide nothing. */
  hasSeen(name: string): boolean;
}
