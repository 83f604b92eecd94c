import type { Format } from "../../formats/format.ts";
import type { FieldCounter } from "../../ingest/log.ts";
import type { JsonObject } from "../../input/json.ts";
import type { Position } from "../../model/facts.ts";
import { remembered } from "../../model/remembered.ts";
import { Census } from "./census.ts";
import { type Counts, mergeCounts, noCounts } from "./counts.ts";
import { Layout } from "./layout.ts";

/** Sees each record as it is counted. A novel one has a field that is read and no earlier one had. */
export type Onlooker = (record: JsonObject, census: Census, at: Position, novel: boolean) => void;

/** A census of each format that a log turns out to be in. */
export class LogCensus implements FieldCounter<Map<string, Counts>> {
  /** By the id of their format. */
  readonly #counts = new Map<string, Counts>();
  readonly #parts = new Map<Format, Census>();
  readonly #onlooker: Onlooker | undefined;

  constructor(onlooker?: Onlooker) {
    this.#onlooker = onlooker;
  }

  readonly #start = (format: Format) =>
    new Census(new Layout(format), remembered(this.#counts, format.id, noCounts));

  /** What all threads have counted of one format. */
  of(format: Format): Census {
    return remembered(this.#parts, format, this.#start);
  }

  add(record: JsonObject, format: Format, at: Position): void {
    const census = this.of(format);
    const novel = census.add(record, at);
    this.#onlooker?.(record, census, at, novel);
  }

  counts(): Map<string, Counts> {
    return this.#counts;
  }

  merge(counts: Map<string, Counts>): void {
    for (const [id, theirs] of counts) mergeCounts(remembered(this.#counts, id, noCounts), theirs);
  }
}
