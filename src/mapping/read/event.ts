import type { Output } from "../../formats/format.ts";
import { name as asName } from "../../formats/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import type { Hole } from "../../model/cell.ts";
import type { Witness } from "../fit/witness.ts";
import type { Field, Mapping, Rule } from "../mapping.ts";
import { CHOICES, type FieldName } from "../mapping-schema.ts";
import { spoilOf } from "../markers.ts";
import { isAbsent, opened, type Place, valueAt } from "../paths.ts";
import { folded, isScalar, matcher } from "../patterns.ts";
import { type Ambiguous, inMilliseconds, readNumber, readTime, readTruth } from "../spellings.ts";

export interface Reading {
  mapping: Mapping;
  out: Output<never>;
  witness: Witness;
}

export interface Content {
  /** With JSON text opened. */
  value: unknown;
  /** Of a hash, there is none. */
  size: number | undefined;
  spoilt: Hole | undefined;
}

type Choices = typeof CHOICES;

const SETTLED_BY: Record<Ambiguous["needs"], string> = {
  dates: "Add `dates: day-first` or `dates: month-first` to the mapping.",
  decimal: 'Add `decimal: "."` or `decimal: ","` to the mapping.',
  unit: "Give the time's `unit` in the mapping.",
};

const CODE = /^[\w.:-]{1,48}$/;

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** What a value of the log means, by the tables of its field. */
export function translate(value: unknown, { word, values, otherwise, absent }: Field): unknown {
  const given =
    word !== undefined && typeof value === "string"
      ? value.trim().split(/\s+/, word)[word - 1]
      : value;
  if (isAbsent(given)) return absent ?? given;
  const listed = values && Object.entries(values).find(([pattern]) => matcher(pattern)(given));
  return listed?.[1] ?? otherwise ?? given;
}

/** One record, or one item of its lists, seen through a rule. A field that it lacks is `undefined`. */
export class MappedEvent {
  readonly #reading: Reading;
  readonly #fields: Rule["fields"];
  readonly #place: Place;
  readonly #found = new Map<FieldName, unknown>();

  constructor(reading: Reading, fields: Rule["fields"], place: Place) {
    this.#reading = reading;
    this.#fields = fields;
    this.#place = place;
    for (const [name, field] of Object.entries(fields) as [FieldName, Field][]) {
      const values = field.paths.map((path) => {
        const value = valueAt(place, path, field.key);
        reading.witness.looked(path, place, value !== undefined);
        return value;
      });
      const held = values.filter((found) => !isAbsent(found));
      const value = field.join && held.length > 1 ? held.map(asText).join("\n") : held[0];
      this.#found.set(name, value ?? (values.includes("") ? "" : undefined));
    }
  }

  maps(name: FieldName): boolean {
    return this.#fields[name] !== undefined;
  }

  /** Whether the record itself holds the field, as against the mapping's `value` or `absent`. */
  holds(name: FieldName): boolean {
    return this.#found.get(name) !== undefined;
  }

  /** The value as the log has it. */
  written(name: FieldName): unknown {
    return this.#found.get(name);
  }

  /** The innermost list that a field lies in; empty for a field of the record itself. */
  listOf(name: FieldName): string {
    return this.#fields[name]?.paths[0]?.steps.findLast(({ to }) => to === "items")?.upTo ?? "";
  }

  /** The same for every copy of the event: all of its mapped values, and its place in its lists. */
  get print(): number {
    const values = [...this.#found.values()].map((value) => value ?? null);
    return fingerprint([values, this.#place.bindings.map(({ key }) => key)]);
  }

  name(name: FieldName): string | undefined {
    return asName(this.#value(name))?.trim() || undefined;
  }

  /** A name that reports may show although it comes from an error, so never a sentence. */
  code(name: FieldName): string | undefined {
    const code = this.name(name);
    return code !== undefined && CODE.test(code) ? code : undefined;
  }

  flag(name: FieldName): boolean | undefined {
    return readTruth(this.#value(name));
  }

  integer(name: FieldName): number | undefined {
    const read = readNumber(this.#value(name), this.#reading.mapping, true);
    return typeof read === "number" && Number.isSafeInteger(read) ? read : undefined;
  }

  count(name: FieldName): number | undefined {
    const read = this.integer(name);
    return read !== undefined && read >= 0 ? read : undefined;
  }

  amount(name: FieldName): number | Hole | undefined {
    const read = this.#settled(name, readNumber(this.#value(name), this.#reading.mapping));
    return typeof read === "number" && read < 0 ? undefined : read;
  }

  time(name: FieldName): number | Hole | undefined {
    const { mapping } = this.#reading;
    return this.#settled(name, readTime(this.#value(name), mapping, this.#fields[name]?.unit));
  }

  /** Its `endTime`, or else its start and its `duration`. */
  endTime(): number | Hole | undefined {
    if (this.holds("endTime")) return this.time("endTime");
    const duration = this.amount("duration");
    if (typeof duration !== "number") return duration;
    const start = this.time("time");
    const unit = this.#fields.duration?.unit ?? "ms";
    return typeof start === "number" ? start + inMilliseconds(duration, unit) : start;
  }

  choice<Name extends keyof Choices>(name: Name): Choices[Name][number] | Hole | undefined {
    const value = this.#value(name);
    if (isAbsent(value)) return undefined;
    const choices: readonly Choices[Name][number][] = CHOICES[name];
    const meant = choices.find((choice) => isScalar(value) && choice === folded(value));
    return meant ?? this.#unclear(name, `List it under \`${name}.values\` in the mapping.`);
  }

  content(name: FieldName): Content | undefined {
    const field = this.#fields[name];
    const value = this.#value(name);
    if (!field || value === undefined) return undefined;
    const text = asText(value);
    const spoilt = spoilOf(value, text, field, this.#reading.mapping);
    return { value: opened(value), size: field.hash ? undefined : text.length, spoilt };
  }

  #value(name: FieldName): unknown {
    const field = this.#fields[name];
    return field && (field.value ?? translate(this.#found.get(name), field));
  }

  #settled(name: FieldName, read: number | Ambiguous | undefined): number | Hole | undefined {
    return typeof read === "object" ? this.#unclear(name, SETTLED_BY[read.needs]) : read;
  }

  #unclear(name: FieldName, fix: string): Hole {
    const path = this.#fields[name]?.paths[0]?.text ?? name;
    this.#reading.witness.unclear(path, this.#found.get(name), fix);
    return { cause: "ambiguous", detail: "the mapping does not say how to read a value", fix };
  }
}
