import { remembered } from "../../model/collections.ts";
import type { RuleKind } from "../language.ts";
import { type Mapping, ownPaths, type Rule, type RuleCondition } from "../mapping.ts";
import { type Focus, holdsAny, type Path, placesAt, valueAt, valuesAt } from "../paths.ts";
import { anyOf, isLiteral } from "../patterns.ts";
import { layoutOf, type RuleLayout } from "./layout.ts";

export interface Match {
  rule: Rule;
  layout: RuleLayout;
  place: Focus;
}

/** These follow all that the lists beside them hold. */
const CLOSING: readonly RuleKind[] = ["turnEnd", "total", "sessionEnd"];

const MOST_TYPES = 1000;

export function meets({ path, values }: RuleCondition): (place: Focus) => boolean {
  if (!values) return (place) => valuesAt(place, path).length === 0;
  const isWanted = anyOf(values);
  return (place) => valuesAt(place, path).some(isWanted);
}

/** With no `when`, a rule takes whatever has one of its own fields. */
function takerOf(rule: Rule, mapping: Mapping): (place: Focus) => boolean {
  const tests = rule.when.map(meets);
  if (tests.length > 0) return (place) => tests.every((test) => test(place));
  const own = ownPaths(rule, mapping);
  if (own.length === 0 || rule.each) return () => true;
  return (place) => holdsAny(place, own);
}

/** Whether one place is another, or lies inside it. */
export const isWithin = (inner: Focus, outer: Focus): boolean =>
  outer.bindings.every(({ upTo, index }, depth) => {
    const binding = inner.bindings[depth];
    return binding?.upTo === upTo && binding.index === index;
  });

/** Compares two events of one record by where they stand in it. */
function orderIn({ rules }: Mapping): (a: Match, b: Match) => number {
  const lists = rules.flatMap(({ each }) => each?.steps.map(({ upTo }) => upTo) ?? []);
  const rankAt = ({ rule, place }: Match, depth: number) => {
    const list = place.bindings[depth]?.upTo;
    if (list !== undefined) return lists.indexOf(list);
    return CLOSING.includes(rule.kind) ? lists.length : -1;
  };
  return (a, b) => {
    for (let depth = 0; ; depth++) {
      const [ofA, ofB] = [a.place.bindings[depth], b.place.bindings[depth]];
      const lead = rankAt(a, depth) - rankAt(b, depth);
      if (lead !== 0 || !ofA || !ofB) return lead;
      if (ofA.index !== ofB.index) return ofA.index - ofB.index;
    }
  };
}

/** Narrows some rules to those that a record's type leaves possible, asking once for each type. */
function narrower<R extends { rule: Rule }>(all: readonly R[], type: Path | undefined) {
  if (!type?.steps.every(({ to }) => to === "key")) return () => all;
  const byType = new Map<unknown, readonly R[]>();
  const allows = ({ when }: Rule, record: Focus) =>
    when.every((condition) => condition.path.text !== type.text || meets(condition)(record));
  return (record: Focus) => {
    const value = valueAt(record, type);
    if (!isLiteral(value) || byType.size >= MOST_TYPES) return all;
    return remembered(byType, value, () => all.filter(({ rule }) => allows(rule, record)));
  };
}

/** Finds a record's events, in the order in which they stand in it. */
export function eventFinder(mapping: Mapping): (record: Focus) => Match[] {
  const rules = mapping.rules.map((rule) => ({
    rule,
    layout: layoutOf(rule.fields),
    takes: takerOf(rule, mapping),
  }));
  const possibleFor = narrower(rules, mapping.type);
  const inOrder = orderIn(mapping);
  // Of one kind's rules, the first that takes a place has it. But a record may show several losses.
  const isFirst = (match: Match, index: number, sorted: readonly Match[]) => {
    const before = index > 0 && match.rule.kind !== "loss" ? sorted[index - 1] : undefined;
    return before?.rule.kind !== match.rule.kind || inOrder(before, match) !== 0;
  };

  return (record) => {
    const matches: Match[] = [];
    for (const { rule, layout, takes } of possibleFor(record)) {
      for (const place of rule.each ? placesAt(record, rule.each) : [record]) {
        if (takes(place)) matches.push({ rule, layout, place });
      }
    }
    return matches.length > 1 ? matches.sort(inOrder).filter(isFirst) : matches;
  };
}
