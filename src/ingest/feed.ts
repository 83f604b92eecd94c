import { Builder } from "../builder/builder.ts";
import type { Envelope, Format } from "../formats/format.ts";
import type { RecordSink, RecordSource } from "../input/decoder.ts";
import type { JsonObject } from "../input/json.ts";
import { LONGEST_SEARCH, LONGEST_SEARCH_IF_NAMED } from "../input/limits.ts";
import { lineOf } from "../input/lines.ts";
import { FieldSelection, pathKeys } from "../input/scan/selection.ts";
import { remembered } from "../model/collections.ts";
import { UserError } from "../model/user-error.ts";
import { LabelWriter } from "../runs/labels.ts";
import type { Damage } from "../runs/run.ts";
import { StoreWriter } from "../runs/store-writer.ts";
import { dropField } from "./drop-field.ts";
import type { FileFacts } from "./file-facts.ts";
import { MOST_DAMAGED_LINES } from "./file-facts.ts";
import { labelReader } from "./labels.ts";
import type { Log, WriteBuffer } from "./log.ts";

type Declared = Pick<Format, "fields" | "bulk" | "envelope">;

/**
 * Makes the function that gives a format's selection of fields. Each is kept, as it learns the
 * usual order of keys.
 */
function selector(others?: FieldSelection): (format: Declared) => FieldSelection {
  const selections = new WeakMap<Declared, FieldSelection>();
  return (format) =>
    remembered(selections, format, () => {
      const { fields, bulk } = format.envelope ?? format;
      return FieldSelection.of(fields, bulk, others);
    });
}

/** Just what a format reads. */
export const selectionOf = selector();

/** The same, and every other key, with its long strings left in their bytes. */
const selectionWithAllKeys = selector(FieldSelection.LAZILY);

/** The records just before the first that a format recognises may be of that format too. */
const MOST_WAITING = 100;

const MOST_TYPES = 1000;

/** Whether a format is another, or is built on it and so reads its records too. */
const covers = (a: Format, b: Format) =>
  !a.envelope && !b.envelope && b.fields.every((field) => a.fields.includes(field));

interface OpenReader {
  buffer: WriteBuffer;
  sink: StoreWriter;
  read(record: JsonObject): void;
}

/** Takes the records of one file or stream, finds their format, and hands them to its reader. */
export class Feed implements RecordSink {
  selection = FieldSelection.EVERYTHING;
  /** The format that recognised the file. */
  format: Format | undefined;
  /** Its records come in the alternative to the format's envelope. */
  inAlternative = false;
  /** The user named the file, so it is worth a longer search. */
  named = false;
  readonly #log: Log;
  readonly #file: string;
  readonly #facts: FileFacts;
  readonly #readers = new Map<Format, OpenReader>();
  readonly #damage: Damage;
  readonly #waiting: [JsonObject, number][] = [];
  readonly #labelsOf: ReturnType<typeof labelReader> | undefined;
  readonly #checkedTypes = new Set<unknown>();
  #wholeRecords = 0;
  /** The feed of the archive that the file lies in. */
  #archive: Feed | undefined;
  /** Once it has begun, only records that are plainly of the first format are read. */
  #secondFormat: Format | undefined;
  #source: RecordSource | undefined;
  #route: ((record: JsonObject, line: number) => void) | undefined;

  /** With `format`, it takes one range of a file whose format is known. */
  constructor(log: Log, file: string, format?: Format, inAlternative = false) {
    this.#log = log;
    this.#file = file;
    this.#facts = log.factsOf(file);
    this.#labelsOf = log.options.labels && labelReader(log.options.labels);
    this.#damage = (format && this.#facts.damage) ?? { lines: [], count: 0, torn: false };
    if (format) this.#adopt(format, inAlternative);
  }

  get searchLimit(): number {
    if (this.#route) return Infinity;
    return this.named ? LONGEST_SEARCH_IF_NAMED : LONGEST_SEARCH;
  }

  record(record: JsonObject, line: number, source?: RecordSource): void {
    // Until the format is known, records come whole and may be read later.
    this.#source = this.#route && source;
    this.#damage.torn = false;
    if (this.#route) this.#route(record, line);
    else this.#recognise(record, line);
    if (this.#wholeRecords > 0 && --this.#wholeRecords === 0) this.#narrow();
  }

  damaged(line: number): void {
    if (this.#damage.count++ < MOST_DAMAGED_LINES) this.#damage.lines.push(line);
    this.#report();
  }

  torn(): void {
    this.#damage.torn = true;
    this.#report();
  }

  mended(): void {
    this.#damage.torn = false;
  }

  unreadable(cause: string, unseen?: boolean): void {
    // What is missing of an archive of logs may belong to any run, so no answer would be safe.
    if (this.#facts.holdsLogs) throw new UserError(`${this.#file}: ${cause}; audit a whole copy`);
    this.#facts.unread = cause;
    if (unseen) this.#facts.unseen = true;
  }

  entry(file: string): Feed {
    // Nothing else gets a turn while a zip is read.
    this.#log.packIfFull();
    const feed = new Feed(this.#log, file);
    feed.#archive = this;
    feed.#facts.archive = this.#facts.archive ?? this.#file;
    return feed;
  }

  #report(): void {
    const damage = this.#damage;
    if (this.#route && (damage.count > 0 || damage.torn || damage.mixedFrom))
      this.#facts.damage = damage;
  }

  #recognise(first: JsonObject, firstLine: number): void {
    if (this.#waiting.push([first, firstLine]) > MOST_WAITING) this.#waiting.shift();
    const format = this.#formatOf(first);
    const found = format ?? this.#alternativeOf(first);
    if (found) this.#adopt(found, !format);
  }

  get #envelope(): Envelope | undefined {
    const envelope = this.format?.envelope;
    return this.inAlternative ? envelope?.alternative : envelope;
  }

  #adopt(format: Format, inAlternative: boolean): void {
    this.format = format;
    this.inAlternative = inAlternative;
    for (let archive = this.#archive; archive; archive = archive.#archive) {
      archive.#facts.holdsLogs = true;
    }
    this.#wholeRecords = format.wholeRecords ?? 0;
    this.#narrow();
    const envelope = this.#envelope;
    this.#route = envelope
      ? (container, line) => this.#unwrap(envelope, container, line)
      : (record, line) => {
          const isOwn = format.recognises(record, this.#file);
          if (!isOwn) this.#checkStrayOnce(record, line);
          const second = this.#secondFormat;
          if (second && (!isOwn || second.recognises(record, this.#file))) return;
          this.#read(format, record, line);
        };
    this.#report();
    for (const [record, line] of this.#waiting.splice(0)) this.#route(record, line);
  }

  #narrow(): void {
    const { observe, counter, labels, withoutFields } = this.#log.options;
    if (!this.format || observe) return;
    const needsAllKeys = counter || labels || withoutFields.length > 0 || this.#wholeRecords > 0;
    const reader = this.#envelope ?? this.format;
    this.selection = needsAllKeys ? selectionWithAllKeys(reader) : selectionOf(reader);
  }

  /** Such a line is most often a logger's, but it may begin a log of another format. */
  #checkStray(selected: JsonObject, line: number): void {
    const record = this.#source?.whole() ?? selected;
    const other = this.#formatOf(record) ?? this.#alternativeOf(record);
    if (!other || (this.format && covers(this.format, other))) return;
    this.#facts.unread ??= "records of a second format follow; give those a file of their own";
    this.#secondFormat ??= other.envelope ? undefined : other;
    this.#damage.mixedFrom ??= line;
    this.#report();
  }

  /** A format recognises only some types of its own records, and to read each one whole is slow. */
  #checkStrayOnce(record: JsonObject, line: number): void {
    const { type } = record;
    if (this.#checkedTypes.has(type)) return;
    if (typeof type === "string" && this.#checkedTypes.size < MOST_TYPES)
      this.#checkedTypes.add(type);
    if (this.#log.options.formats.length > 1) this.#checkStray(record, line);
  }

  #alternativeOf(record: JsonObject): Format | undefined {
    const { formats } = this.#log.options;
    return formats.find(({ envelope }) => envelope?.alternative?.recognises(record));
  }

  #formatOf(record: JsonObject): Format | undefined {
    const { formats } = this.#log.options;
    return formats.find((format) => (format.envelope ?? format).recognises(record, this.#file));
  }

  #unwrap(envelope: Envelope, container: JsonObject, line: number): void {
    if (!envelope.recognises(container)) this.#checkStray(container, line);
    const shared = this.format?.envelope;
    const formats = this.#log.options.formats.filter((format) => format.envelope === shared);
    envelope.unwrap(container, (record, source) => {
      const format = formats.find((candidate) => candidate.recognises(record, this.#file));
      if (format) this.#read(format, record, lineOf(source) ?? line);
    });
  }

  #read(format: Format, record: JsonObject, line: number): void {
    const log = this.#log;
    const file = this.#file;
    let reader = this.#readers.get(format);
    if (!reader || format.startsAfresh?.(record)) {
      const buffer = reader?.buffer ?? log.openBuffer(file, format);
      const sink = new (this.#labelsOf ? LabelWriter : StoreWriter)(buffer.store, file);
      const out = new Builder(sink, log.options, format.tools);
      if (!format.envelope) out.wholeRecord = () => this.#source?.whole();
      reader = { buffer, sink, read: format.open(out) };
      this.#readers.set(format, reader);
    }
    for (const path of log.options.withoutFields) {
      const { droppedFields } = this.#facts;
      if (dropField(record, pathKeys(path)) && !droppedFields.includes(path))
        droppedFields.push(path);
    }
    this.#facts.records++;
    log.wrote(reader.buffer);
    log.options.observe?.(record, format, { file, line });
    reader.buffer.count?.(record);
    reader.sink.line = line;
    const labels = this.#labelsOf?.(record);
    reader.read(record);
    if (labels && reader.sink instanceof LabelWriter)
      reader.sink.label(labels, format.childrenHaveOwnFiles ?? false);
  }
}
