import type { ReadOptions } from "../builder/tools.ts";
import type { Format } from "../formats/format.ts";
import type { JsonObject } from "../input/json.ts";
import { remembered } from "../model/collections.ts";
import type { Position } from "../model/facts.ts";
import { addBatch, type Batch, type PartFilter, takeBatch } from "../runs/packing/batch.ts";
import { ByteStore } from "../runs/packing/byte-store.ts";
import type { Damage } from "../runs/run.ts";
import { FactStore, MOST_UNPACKED } from "../runs/store.ts";
import { addPart, type FileFacts, type FormatFacts, noFacts, noFormatFacts } from "./file-facts.ts";
import type { LabelPaths } from "./labels.ts";

/** Sees each record whole, as its format's reader does. */
export type RecordObserver = (record: JsonObject, format: Format, at: Position) => void;

/**
 * Starts to count the fields in one file's records of a format. `counts` is plain data, and becomes
 * part of the file's facts. A record has all its keys, but a long string may be a `Text`.
 */
export type FieldCounter = (format: Format) => { counts: unknown; add(record: JsonObject): void };

export interface LogOptions extends ReadOptions {
  /** The formats that a file may be in. */
  formats: readonly Format[];
  /** Paths of fields to read as if they had not been written. */
  withoutFields: readonly string[];
  labels?: LabelPaths;
  observe?: RecordObserver;
  counter?: FieldCounter;
}

/** Where a reader writes, until its rows are packed into the facts of its file. */
export interface WriteBuffer {
  file: string;
  format: string;
  store: FactStore;
  count: ((record: JsonObject) => void) | undefined;
}

/** The facts of all the files that have been read so far. It can be audited at any moment. */
export class Log {
  readonly options: LogOptions;
  /** Every file that was found, whether or not it is a log. */
  readonly files = new Map<string, FileFacts>();
  records = 0;
  readonly #bytes = new ByteStore();
  readonly #unpacked = new Set<WriteBuffer>();

  constructor(options: LogOptions) {
    this.options = options;
  }

  factsOf(file: string): FileFacts {
    return remembered(this.files, file, noFacts);
  }

  /** Takes the facts of a file that was read elsewhere, in place of any that it had. */
  replace(facts: FileFacts): void {
    this.remove(facts.file);
    this.files.set(facts.file, facts);
    this.records += facts.records;
  }

  /** Takes the facts of a further part of a file. */
  extend(part: FileFacts): void {
    addPart(this.factsOf(part.file), part);
    this.records += part.records;
  }

  /** Forgets a file, with those that lie in it. */
  remove(file: string): void {
    this.pack();
    const facts = this.files.get(file);
    this.records -= facts?.records ?? 0;
    this.files.delete(file);
    if (!facts?.holdsLogs) return;
    for (const inner of this.files.values()) if (inner.archive === file) this.remove(inner.file);
  }

  openBuffer(file: string, format: Format): WriteBuffer {
    const facts = remembered(this.factsOf(file).formats, format.id, noFormatFacts);
    const counter = this.options.counter?.(format);
    if (counter) facts.fieldCounts.push(counter.counts);
    const store = new FactStore(facts.seen, facts.unknownTypes);
    return { file, format: format.id, store, count: counter?.add };
  }

  /** Call it for each record that a reader writes to a buffer. */
  wrote(buffer: WriteBuffer): void {
    this.#unpacked.add(buffer);
    this.records++;
  }

  /** Keeps memory bounded. Call it now and then, between records. */
  packIfFull(): void {
    let unpacked = 0;
    for (const { store } of this.#unpacked) unpacked += store.unpacked + 1;
    if (unpacked >= MOST_UNPACKED) this.pack();
  }

  pack(): void {
    for (const { file, format, store } of this.#unpacked) {
      this.keepBatch(file, format, takeBatch(store));
      store.sessions.clear();
    }
    this.#unpacked.clear();
  }

  keepBatch(file: string, format: string, batch: Batch<Uint8Array<ArrayBuffer>>): void {
    const { batches } = remembered(this.factsOf(file).formats, format, noFormatFacts);
    batches.push({ ...batch, bytes: this.#bytes.put(batch.bytes) });
  }

  get damage(): Map<string, Damage> {
    const damaged = [...this.files.values()].flatMap(({ file, damage }) =>
      damage ? [[file, damage] as const] : [],
    );
    return new Map(damaged);
  }

  /** The facts of its files, by name, so that the order of reading has no say. */
  get sortedFiles(): FileFacts[] {
    return [...this.files.values()].sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** The formats that the log is in, each with the names that its reader `saw`. */
  formatsFound(): Map<Format, Set<string>> {
    const found = new Map<Format, Set<string>>();
    for (const format of this.options.formats) {
      const sets = [...new Set(this.#factsIn(format).map(({ seen }) => seen))];
      // Sorted, since warnings are made from these, and must not depend on which thread read what.
      if (sets.length > 0) found.set(format, new Set(sets.flatMap((seen) => [...seen]).sort()));
    }
    return found;
  }

  /** For each format that the log is in, all its files together, or only some sessions and notes. */
  stores(filterFor?: (format: Format) => PartFilter): Map<Format, FactStore> {
    this.pack();
    const stores = new Map<Format, FactStore>();
    for (const [format, seen] of this.formatsFound()) {
      const store = new FactStore(seen);
      const filter = filterFor?.(format);
      for (const { batches } of this.#factsIn(format)) {
        for (const batch of batches) addBatch(store, batch, filter);
      }
      stores.set(format, store);
    }
    return stores;
  }

  #factsIn({ id }: Format): FormatFacts[] {
    return [...this.files.values()].flatMap(({ formats }) => formats.get(id) ?? []);
  }
}
