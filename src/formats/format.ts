import type { Builder } from "../builder/builder.ts";
import type { Note } from "../builder/sink.ts";
import type { ReadOptions, ToolTable } from "../builder/tools.ts";
import type { Decoder } from "../input/decoder.ts";
import type { JsonObject } from "../input/json.ts";
import type { LossFacts } from "../model/facts.ts";
import type { Producer, Scheme } from "../model/scheme.ts";

/** One logging format: the only kind of code that knows a vendor's names. */
export interface Format<NoteData = unknown> {
  id: string;
  title: string;
  /** One for each dialect or era whose abilities differ. */
  schemes: readonly [Scheme, ...Scheme[]];
  /**
   * The programs that are known to write it. A session that names none of them is vouched for only
   * by what the log shows. Without the list, the schemes vouch for every session, as a mapping does.
   */
  producers?: readonly Producer[];
  /** The producer of a session that names none. */
  usualProducer?: string;
  /** The agent's own tools. */
  tools?: ToolTable;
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
  /**
   * How many of a file's first records come with every key. Strings outside `fields` are then as
   * under `bulk`.
   */
  wholeRecords?: number;
  /** For files that are not JSON. */
  decoder?: Decoder;
  /** A child never shares a file with its parent, so a damaged line cannot hide a whole child. */
  childrenHaveOwnFiles?: true;
  /** Its reader remembers nothing from record to record, so threads may share one large file. */
  stateless?: true;
  /** Reading starts over at such a record, as in a new file, so a thread may begin there. */
  startsAfresh?(record: JsonObject): boolean;
  /** For a format that is not built in: plain data from which another thread makes the same. */
  recipe?: unknown;
  /** For a format of the user's: the module that another thread imports it from. */
  module?: string;
  /** Where the producer keeps its logs, relative to the home folder. */
  homes?: readonly string[];
  /** Asked of a file's first records until some format says yes; of every record in an envelope. */
  recognises(record: JsonObject, file: string): boolean;
  /**
   * Starts on a file. There is no call at its end, since a live log has none: whatever needs
   * later records or other files is left as a note.
   */
  open(out: Builder<NoteData>): (record: JsonObject) => void;
  related?: Relation<NoteData>;
  /**
   * Turns one group's notes, in file and line order, into rows, given all that the reader `saw`.
   * It may run again as notes arrive.
   */
  resolve?(
    notes: readonly Note<NoteData>[],
    out: Builder<never>,
    group: string,
    seen: ReadonlySet<string>,
  ): void;
  /** What the user should know of the reading so far, a line each, given all that it `saw`. */
  warnings?(seen: ReadonlySet<string>): string[];
  /** What every session may have lost, given all that it `saw`. */
  losses?(seen: ReadonlySet<string>): LossFacts[];
}

/**
 * Finds the groups of notes that must be resolved together, such as two traces that record one
 * call. `resolve` then gets all their notes, and each note names its `group`.
 */
export interface Relation<NoteData, Candidate = unknown> {
  /**
   * What in a group could match another group, as small JSON values. Two candidates can match only
   * if they share a bucket, such as the minute that they happened in.
   */
  candidatesOf(
    notes: readonly Note<NoteData>[],
    group: string,
  ): { candidate: Candidate; buckets: string[] }[];
  /** The sets of groups whose candidates match, by the groups' names. They may overlap. */
  sets(candidates: Candidate[]): string[][];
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
  /** Other containers of the same records. They are tried only on what no format recognises. */
  alternative?: Envelope;
}

export type { Note, ReadOptions };
