import type { Format } from "../../formats/format.ts";
import { selectionWithAllKeys } from "../../ingest/selections.ts";
import type { JsonObject } from "../../input/json.ts";
import { tooDeep } from "../../input/limits.ts";
import { Window } from "../../input/scan/bytes.ts";
import { Scanner } from "../../input/scan/scanner.ts";
import { TOO_DEEP } from "../../input/scan/walker.ts";
import type { Position } from "../../model/facts.ts";
import { addTo } from "../../model/group-by.ts";
import type { Census } from "../census/census.ts";
import { isBlank, type Member } from "../census/walk.ts";

/** Past these, only a record that shows a new field is kept. */
const MOST_RECORDS = 2000;
const MOST_CHARACTERS = 4_000_000;

export interface Occurrence extends Member {
  kind: string;
}

/** Scanned from bytes of its own, a record keeps long strings in the form that is quickest to read. */
function scanned(text: string, format: Format, { file, line }: Position): JsonObject {
  try {
    const scanner = new Scanner(new Window(Buffer.from(text)), line);
    return scanner.take(0, selectionWithAllKeys(format)) as JsonObject;
  } catch (error) {
    throw error === TOO_DEEP ? tooDeep(file, line) : error;
  }
}

/** The start of a log, kept in memory to be audited again with fields taken away. */
export class Sample {
  /** The format that reads its records, which are out of their envelopes. */
  readonly format: Format;
  readonly files = new Map<string, { record: JsonObject; line: number }[]>();
  /** Every value in it that the reader looks at. */
  readonly occurrences: Occurrence[] = [];
  readonly #census: Census;
  #records = 0;
  #characters = 0;

  constructor(census: Census) {
    this.format = { ...census.layout.format, envelope: undefined };
    this.#census = census;
  }

  add(original: JsonObject, { file, line }: Position, novel: boolean): void {
    if (!novel && (this.#records >= MOST_RECORDS || this.#characters >= MOST_CHARACTERS)) return;
    const text = JSON.stringify(original);
    this.#records++;
    this.#characters += text.length;
    const record = scanned(text, this.format, { file, line });
    addTo(this.files, file, { record, line });
    for (const { kind, members } of this.#census.unitsOf(record)) {
      for (const member of members) {
        const { slot, object, key, value } = member;
        if (!slot.watched) continue;
        // JSON text that a mapping reaches into is stored open, so that its fields can be taken.
        Reflect.set(object, key, value);
        if (!isBlank(member)) this.occurrences.push({ slot, object, key, value, kind });
      }
    }
  }
}
