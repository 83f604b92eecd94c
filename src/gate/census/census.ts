import { isObject, type JsonObject } from "../../input/json.ts";
import { Text } from "../../input/text.ts";
import type { Position } from "../../model/facts.ts";
import { remembered } from "../../model/remembered.ts";
import { isEarlier } from "../../runs/merge.ts";
import {
  type Counts,
  commonType,
  type FieldCount,
  type KindCount,
  type ValueType,
} from "./counts.ts";
import type { Layout } from "./layout.ts";
import { measure, noLengths } from "./lengths.ts";
import { complaintIn, isTypeName, readsAsFailure } from "./names.ts";
import type { Mark, Slot } from "./slot.ts";
import { isBlank, type Member, type Unit, unitFinder } from "./walk.ts";

const MOST_KINDS = 500;
const MOST_UNREAD_FIELDS = 300;
const MOST_KEYS_INSIDE = 100;
const MOST_PATTERNS = 500;
/** An error message shows what it is within so many characters. */
const TELLING_HEAD = 32;

function typeOf(value: unknown): ValueType {
  if (value instanceof Text) return "string";
  return Array.isArray(value) ? "list" : (typeof value as ValueType);
}

/** The little of a value that can show an event, such as a failure, without being content. */
function signOf({ slot, value }: Member, isMapped: boolean): string | undefined {
  if (typeof value === "boolean") return String(value);
  if (typeof value === "number") return value === 0 ? undefined : "nonzero";
  const text = value instanceof Text ? value.head(TELLING_HEAD) : value;
  if (typeof text !== "string") return undefined;
  const head = text.slice(0, TELLING_HEAD);
  if (readsAsFailure(head)) return "failure";
  if (!isMapped) return undefined;
  return slot.namesTool && isTypeName(value) ? value : complaintIn(head);
}

/** Nothing, for one unread field too many. */
function fieldIn({ fields }: KindCount, { path, holder, watched }: Slot): FieldCount | undefined {
  let field = fields.get(path);
  if (!field && (watched || fields.size < MOST_UNREAD_FIELDS)) {
    field = { holder, watched, filled: 0, blank: 0, type: undefined, inside: new Set() };
    fields.set(path, field);
  }
  return field;
}

function lookInside({ inside }: FieldCount, value: JsonObject): void {
  for (const key of Object.keys(value)) if (inside.size < MOST_KEYS_INSIDE) inside.add(key);
}

function addPattern({ patterns }: KindCount, marks: readonly Mark[]): void {
  const print = marks.reduce((sum, mark) => sum + mark.print, 0);
  if (patterns.has(print) || patterns.size >= MOST_PATTERNS) return;
  patterns.set(print, new Set(marks.map(({ text }) => text)));
}

/** Counts which fields each kind of record of one format has. It keeps no value. */
export class Census implements Counts {
  readonly layout: Layout;
  readonly kinds: Counts["kinds"];
  readonly lengths: Counts["lengths"];
  readonly unitsOf: (record: JsonObject) => Unit[];

  constructor(layout: Layout, { kinds, lengths }: Counts) {
    this.layout = layout;
    this.kinds = kinds;
    this.lengths = lengths;
    this.unitsOf = unitFinder(layout);
  }

  /** Says whether the record showed a field that is read and that no earlier one had. */
  add(record: JsonObject, at: Position): boolean {
    let novel = false;
    for (const unit of this.unitsOf(record)) novel = this.#addUnit(unit, at) || novel;
    return novel;
  }

  #addUnit({ kind: name, root, members }: Unit, at: Position): boolean {
    let kind = this.kinds.get(name);
    if (!kind) {
      if (this.kinds.size >= MOST_KINDS) return false;
      kind = { root, units: 0, first: at, fields: new Map(), patterns: new Map() };
      this.kinds.set(name, kind);
    }
    kind.units++;
    if (isEarlier(at, kind.first)) kind.first = at;

    let novel = false;
    const marks: Mark[] = [];
    for (const member of members) {
      const { slot, value } = member;
      const field = fieldIn(kind, slot);
      if (!field) continue;
      if (isBlank(member)) {
        field.blank++;
        continue;
      }
      novel ||= slot.watched && field.filled === 0;
      // Several keys of one object may stand for one path, as under `usage.*`.
      if (!marks.some(({ print }) => print === slot.filled.print)) {
        field.filled++;
        marks.push(slot.filled);
      }
      field.type = commonType(field.type, typeOf(value));
      const sign = signOf(member, this.layout.mapping !== undefined);
      if (sign) marks.push(slot.showing(sign));
      if (!slot.watched && isObject(value)) lookInside(field, value);
      if (slot.isContent) measure(remembered(this.lengths, slot.path, noLengths), value);
    }
    addPattern(kind, marks);
    return novel;
  }
}
