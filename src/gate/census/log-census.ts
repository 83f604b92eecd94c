import type { Format } from "../../formats/format.ts";
import type { FieldCounter } from "../../ingest/log.ts";
import type { JsonObject } from "../../input/json.ts";
import { chooseFormats } from "../../mapping/choose.ts";
import type { Position } from "../../model/facts.ts";
import { Census } from "./census.ts";
import { type Counts, mergeCounts } from "./counts.ts";
import { Layout } from "./layout.ts";
import type { MappingOutline } from "./mapping-outline.ts";

/** Sees each record as it is counted. A novel one has a field that is read and no earlier one had. */
export type Onlooker = (record: JsonObject, census: Census, at: Position, novel: boolean) => void;

/** A census of each format that a log turns out to be in. */
export class LogCensus implements FieldCounter<Map<string, Counts>> {
  readonly mapping: MappingOutline | undefined;
  /** By the id of their format. */
  readonly parts = new Map<string, Census>();
  readonly #formats: readonly Format[];
  readonly #onlooker: Onlooker | undefined;

  /** `from` is what the log's formats are chosen by. */
  static async of(from: string | undefined, onlooker?: Onlooker): Promise<LogCensus> {
    const formats = await chooseFormats(from);
    const isMapped = from !== undefined && formats.some(({ id }) => id === "mapping");
    const mapping = isMapped ? (await import("./mapping-outline.ts")).outlineOf(from) : undefined;
    return new LogCensus(formats, mapping, onlooker);
  }

  private constructor(formats: readonly Format[], mapping?: MappingOutline, onlooker?: Onlooker) {
    this.#formats = formats;
    this.mapping = mapping;
    this.#onlooker = onlooker;
  }

  add(record: JsonObject, format: Format, at: Position): void {
    const census = this.#censusOf(format);
    const novel = census.add(record, at);
    this.#onlooker?.(record, census, at, novel);
  }

  counts(): Map<string, Counts> {
    return new Map([...this.parts].map(([id, { kinds, lengths }]) => [id, { kinds, lengths }]));
  }

  merge(counts: Map<string, Counts>): void {
    for (const format of this.#formats) {
      const theirs = counts.get(format.id);
      if (theirs) mergeCounts(this.#censusOf(format), theirs);
    }
  }

  #censusOf(format: Format): Census {
    let census = this.parts.get(format.id);
    if (!census) {
      census = new Census(new Layout(format, this.mapping));
      this.parts.set(format.id, census);
    }
    return census;
  }
}
