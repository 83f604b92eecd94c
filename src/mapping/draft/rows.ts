import type { FieldName } from "../file/event-schemas.ts";
import { isNamed, named, snake } from "../names.ts";
import { anyOf, isLiteral } from "../patterns.ts";
import { readNumber, readTime } from "../spellings.ts";
import { type DraftRule, pathsIn } from "./draft.ts";
import { envelopeOf } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";
import { runOfCall } from "./sessions.ts";

/** The sampled records that one drafted rule would take. */
export class RuleSamples {
  readonly rule: DraftRule;
  /** Their places among the samples of the rule's shape. */
  readonly all: readonly number[];

  constructor(rule: DraftRule) {
    this.rule = rule;
    const tests = Object.entries(rule.when ?? {}).map(([path, wanted]) => {
      const [samples, isWanted] = [this.#columnAt(path)?.samples, anyOf([wanted ?? []].flat())];
      return (row: number) =>
        samples?.[row] === undefined ? wanted === null : isWanted(samples[row]);
    });
    this.all = [...(rule.shape.origins ?? []).keys()].filter((row) =>
      tests.every((test) => test(row)),
    );
  }

  session(row: number): string {
    return `${this.sessionId(row) ?? this.rule.shape.origins?.[row]}`;
  }

  sessionId(row: number): unknown {
    return this.rule.fields.session?.doubt ? undefined : this.value("session", row);
  }

  column(name: FieldName): Column | undefined {
    const [path] = pathsIn(this.rule.fields[name]);
    return this.#columnAt(path);
  }

  value(name: FieldName, row: number): unknown {
    return this.column(name)?.samples[row];
  }

  /** A count or a cost, which is 0 where there is none. */
  amount(name: FieldName, row: number): number {
    return amountOf(this.value(name, row));
  }

  argumentsAt(row: number): unknown[] {
    return pathsIn(this.rule.fields.arguments).map((path) => this.#columnAt(path)?.samples[row]);
  }

  /** A text that the repeats of a call share. */
  callAt(row: number, session = this.session(row)): string {
    return JSON.stringify([session, this.value("tool", row), this.argumentsAt(row)]);
  }

  /** A time in milliseconds, which is `NaN` where there is none. */
  instant(name: FieldName, row: number): number {
    return Number(readTime(this.value(name, row), { dates: "day-first" }));
  }

  /** Whether two spans were under way at once. */
  overlap(a: number, b: number): boolean {
    const startsBeforeEnd = (one: number, other: number) =>
      this.instant("time", one) < this.instant("endTime", other);
    return startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
  }

  #columnAt(path: string | undefined): Column | undefined {
    const { columns, outer } = this.rule.shape;
    const isIt = (column: Column) => column.path === path;
    return columns.find(isIt) ?? outer.find(isIt);
  }
}

export function amountOf(value: unknown): number {
  const read = readNumber(value, {}, true);
  return typeof read === "number" ? read : 0;
}

const SHARED_ID = /(user|agent|project|model|tenant|parent\w*)_id$/;

/** The columns that may hold an id of the record's own, as against one of what it belongs to. */
export function ownIdsOf(shape: RecordShape): Column[] {
  const ids = envelopeOf(shape).filter(({ path }) => /(^|_)(uu)?id$/.test(snake(path)));
  const shared = [...named(ids, "session"), ...named(ids, "turn")];
  return ids.filter(
    (id) => id === runOfCall(shape) || !(shared.includes(id) || SHARED_ID.test(snake(id.path))),
  );
}

/** The id of a span and that of its parent, in a log of nested spans. */
export function spanIdsOf(shape: RecordShape): { own?: Column; parent?: Column } {
  const parent = shape.columns.find(({ path }) => isNamed(path, /^parent_(\w+_)?id$/));
  return { own: named(ownIdsOf(shape), "id")[0] ?? runOfCall(shape), parent };
}

/** Lists the ids of the spans that hold a row, the nearest first. */
export function ancestorFinder(shapes: readonly RecordShape[]) {
  const parents = new Map<unknown, unknown>();
  for (const { own, parent } of shapes.map(spanIdsOf)) {
    for (const [row, id] of own?.samples.entries() ?? []) {
      if (isLiteral(id) && parent?.samples[row]) parents.set(id, parent.samples[row]);
    }
  }
  return (id: unknown): Set<unknown> => {
    const above = new Set<unknown>();
    // Where each record names the one before it, the chain is as long as the log.
    for (let at = parents.get(id); at && above.size < 20 && !above.has(at); at = parents.get(at)) {
      above.add(at);
    }
    return above;
  };
}
