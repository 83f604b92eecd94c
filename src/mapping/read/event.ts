import { asId, name as asName } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { textOf } from "../../input/text.ts";
import type { MissingReason } from "../../model/cell.ts";
import type { FieldName } from "../file/event-schemas.ts";
import { CHOICES } from "../language.ts";
import type { Field, Mapping, Rule } from "../mapping.ts";
import { isProse, plainStatus } from "../names.ts";
import { type Focus, isAbsent, type Path, valueAt } from "../paths.ts";
import { anyOf, foldCase, isLiteral } from "../patterns.ts";
import { type Ambiguous, inMilliseconds, readNumber, readTime, readTruth } from "../spellings.ts";
import type { UnreadKey } from "../unread/keys.ts";
import { MappedContent } from "./content.ts";
import type { RuleLayout } from "./layout.ts";
import type { ReadPlan } from "./plan.ts";

type Choices = typeof CHOICES;

/** Is told which paths an event looks for, and which of its values cannot be read. */
interface FieldObserver {
  lookedAt(path: Path, found: boolean): void;
  unclear(path: string, problem: string): void;
}

const SETTLED_BY: Record<Ambiguous["needs"], string> = {
  dates: "Add `dates: day-first` or `dates: month-first` to the mapping.",
  decimal: 'Add `decimal: "."` or `decimal: ","` to the mapping.',
  unit: "Give the time's `unit` in the mapping.",
};

const CODE = /^[\w.:-]{1,48}$/;

/** A word, a number or a date. */
const QUOTABLE = /^([a-z_-]{1,20}|[\d\s.,:/+TZ-]{1,32}([AP]M)?)$/i;

/** Whether a field's values are the writer's own words, which a warning may repeat. */
const holdsWords = ({ paths, values = {}, word }: Field): boolean =>
  word === undefined &&
  !Object.keys(values).some((value) => value.includes("*")) &&
  !paths.some(({ text }) => isProse(text));

/** Whether `otherwise` would read a word such as "failed" as a success, or "none" as an error. */
function isMisread(written: unknown, { otherwise, values = {} }: Field): boolean {
  const meaning = otherwise === undefined ? undefined : plainStatus(written);
  return meaning !== undefined && meaning !== otherwise && !anyOf(Object.keys(values))(written);
}

/** The first value at a field's paths, or all of them if it joins them. */
function valueFor({ paths, key, join }: Field, place: Focus, observer?: FieldObserver): unknown {
  let held: unknown;
  for (const path of paths) {
    const value = valueAt(place, path, key);
    observer?.lookedAt(path, value !== undefined);
    if (isAbsent(held)) held = value ?? held;
    else if (join && !isAbsent(value)) {
      // Data stays data, so that the order of its keys has no say.
      held = textOf(held) && textOf(value) ? `${held}\n${value}` : [held, value];
    }
  }
  return held;
}

/** One record, or one item of its lists, seen through a rule. A field that it lacks is `undefined`. */
export class MappedEvent {
  readonly mapping: Mapping;
  readonly #plan: ReadPlan;
  readonly #rule: Rule | undefined;
  readonly #layout: RuleLayout;
  readonly #place: Focus;
  readonly #observer: FieldObserver | undefined;
  /** The value of each slot, as the log has it. */
  readonly #found: unknown[] = [];
  #unreadKeys: UnreadKey[] | undefined;

  constructor(
    plan: ReadPlan,
    at: { rule?: Rule; layout: RuleLayout; place: Focus },
    observer?: FieldObserver,
  ) {
    this.mapping = plan.mapping;
    this.#plan = plan;
    this.#rule = at.rule;
    this.#layout = at.layout;
    this.#place = at.place;
    this.#observer = observer;
    for (const { field } of at.layout.slots) this.#found.push(valueFor(field, at.place, observer));
  }

  get unreadKeys(): readonly UnreadKey[] {
    this.#unreadKeys ??= this.#rule && this.#plan.rules.get(this.#rule)?.findKeys(this.#place);
    return this.#unreadKeys ?? [];
  }

  /** The values by which its rule took it, with that of the mapping's `type`. */
  get kinds(): unknown[] {
    const paths = [this.mapping.type ?? [], this.#rule?.when.map(({ path }) => path) ?? []].flat();
    return paths.map((path) => valueAt(this.#place, path));
  }

  maps(name: FieldName): boolean {
    return this.#layout.byName.has(name);
  }

  /** Whether the record itself holds the field, as against the mapping's `value` or `absent`. */
  holds(name: FieldName): boolean {
    return this.written(name) !== undefined;
  }

  /** The value as the log has it. */
  written(name: FieldName): unknown {
    const slot = this.#layout.byName.get(name);
    return slot && this.#found[slot.index];
  }

  /** The event as each of a field's paths has it, where it has a value at several. */
  spellingsOf(name: FieldName): MappedEvent[] {
    const slot = this.#layout.byName.get(name);
    if (!slot || slot.field.paths.length < 2 || slot.field.join) return [this];
    const values = slot.field.paths.map((path) => valueAt(this.#place, path, slot.field.key));
    const present = values.filter((value) => !isAbsent(value));
    if (present.length < 2) return [this];
    return present.map((value) => {
      const event = new MappedEvent(this.#plan, { layout: this.#layout, place: this.#place });
      event.#found[slot.index] = value;
      return event;
    });
  }

  listOf(name: FieldName): string {
    return this.#layout.byName.get(name)?.list ?? "";
  }

  /** The same for every copy of the event: all of its mapped values, and its place in its lists. */
  get print(): number {
    return fingerprint([...this.#found, ...this.#place.bindings.map(({ key }) => key)]);
  }

  name(name: FieldName): string | undefined {
    return asName(this.#value(name))?.trim() || undefined;
  }

  id(name: FieldName): string | undefined {
    return asId(this.name(name));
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
    const read = readNumber(this.#value(name), this.mapping, true);
    return typeof read === "number" && Number.isSafeInteger(read) ? read : undefined;
  }

  count(name: FieldName): number | undefined {
    const read = this.integer(name);
    return read !== undefined && read >= 0 ? read : undefined;
  }

  amount(name: FieldName): number | MissingReason | undefined {
    const read = this.#settled(name, readNumber(this.#value(name), this.mapping));
    if (typeof read !== "number") return read;
    return read < 0 ? undefined : read / (this.#field(name)?.dividedBy ?? 1);
  }

  time(name: FieldName): number | MissingReason | undefined {
    return this.#settled(name, readTime(this.#value(name), this.mapping, this.#field(name)?.unit));
  }

  /** Its `endTime`, or else its start and its `duration`. */
  endTime(): number | MissingReason | undefined {
    if (this.holds("endTime")) return this.time("endTime");
    const duration = this.amount("duration");
    if (typeof duration !== "number") return duration;
    const start = this.time("time");
    const unit = this.#field("duration")?.unit ?? "ms";
    return typeof start === "number" ? start + inMilliseconds(duration, unit) : start;
  }

  choice<Name extends keyof Choices>(
    name: Name,
  ): Choices[Name][number] | MissingReason | undefined {
    const value = this.#value(name);
    if (isAbsent(value)) return undefined;
    const choices: readonly Choices[Name][number][] = CHOICES[name];
    const meant = choices.find((choice) => isLiteral(value) && choice === foldCase(value));
    const field = name === "status" ? this.#field(name) : undefined;
    if (meant && !(field && isMisread(this.written(name), field))) return meant;
    return this.#unclear(name, `List it under \`${name}.values\` in the mapping.`);
  }

  content(name: FieldName): MappedContent | undefined {
    const field = this.#field(name);
    const value = this.#value(name);
    if (!field || value === undefined) return undefined;
    return new MappedContent(value, field, this.mapping);
  }

  #value(name: FieldName): unknown {
    const slot = this.#layout.byName.get(name);
    return slot && (slot.field.value ?? slot.translate(this.#found[slot.index]));
  }

  #field(name: FieldName): Field | undefined {
    return this.#layout.byName.get(name)?.field;
  }

  #settled(
    name: FieldName,
    read: number | Ambiguous | undefined,
  ): number | MissingReason | undefined {
    return typeof read === "object" ? this.#unclear(name, SETTLED_BY[read.needs]) : read;
  }

  #unclear(name: FieldName, fix: string): MissingReason {
    const field = this.#field(name);
    const [value, path = name] = [this.written(name), field?.paths[0]?.text];
    const isWord = isLiteral(value) && QUOTABLE.test(String(value)) && field && holdsWords(field);
    const shown = isWord ? `"${value}"` : "a value";
    this.#observer?.unclear(path, `cannot tell what ${shown} at "${path}" means. ${fix}`);
    return { cause: "ambiguous", detail: "the mapping does not say how to read a value", fix };
  }
}
