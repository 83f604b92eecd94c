import type { EventKind } from "../language.ts";
import { type Condition, type Mapping, ownPaths, type Rule } from "../mapping.ts";
import { holdsAny, type Path, type Place, valuesAt } from "../paths.ts";
import { anyOf, isScalar, type Scalar } from "../patterns.ts";
import { TABLES } from "../read/losses.ts";
import { isWithin, type Match, meets } from "../read/match.ts";
import { isRoutine, namesTopic, takesFailedAttempts, topicOfRule } from "./topics.ts";

/** A record that is one of these may well be another event too. */
const FRAMING: readonly EventKind[] = ["sessionStart", "turnStart", "turnEnd", "total"];

/** No answer is "none" for want of these. */
export const NEVER_COUNTED: readonly EventKind[] = ["loss", "total", "turnEnd"];

/** A few words at most, as the name of a kind of record is and a message is not. */
const isLabel = (value: unknown): value is Scalar =>
  isScalar(value) &&
  /^(?=.{1,48}$)[\w.:/-]+( [\w.:/-]+){0,2}$/.test(`${value}`) &&
  !/^(true|false)$/i.test(`${value}`);

/** The paths of the fields that few events have but calls of this rule's kind. */
export const callPaths = ({ fields }: Rule): Path[] =>
  [fields.tool, fields.input].flatMap((field) => field?.paths ?? []);

/** The paths of which a record must have one to pass for a rule's event. Many kinds have an id. */
function tellingPaths(rule: Rule, mapping: Mapping): readonly Path[] {
  const ofCall = callPaths(rule);
  if (ofCall.length > 0 && !takesFailedAttempts(rule)) return ofCall;
  const own = ownPaths(rule, mapping);
  const besideId = own.filter((path) => !rule.fields.id?.paths.includes(path));
  return besideId.length > 0 ? besideId : own;
}

/** Whether the mapping says what a value at a path is: some rule's, a tool, or of no use. */
export function accountedAt({ text }: Path, { rules, ignore = [] }: Mapping) {
  const tests = rules.flatMap(({ when }) => when).filter(({ path }) => path.text === text);
  return anyOf([...ignore, ...tests.flatMap(({ values }) => values ?? [])]);
}

/** A value that the mapping does not explain, where a rule asks for another. */
export interface Stray {
  condition: Condition;
  value: string;
}

/** What a record is said to have where it lacks its type, or another value that a rule tests. */
export const NO_VALUE = "(none)";

/** Tells how a record fails a rule's `when`, unless the mapping explains what it has instead. */
function strayingFrom({ when }: Rule, mapping: Mapping): (place: Place) => Stray | undefined {
  const tools = new Set(Object.keys(mapping.tools ?? {}));
  const tests = when.map((condition) => {
    const isAccounted = accountedAt(condition.path, mapping);
    const isFree = (value: unknown) =>
      !isAccounted(value) && isLabel(value) && !tools.has(`${value}`);
    return { condition, isMet: meets(condition), isFree, mayLack: isAccounted(NO_VALUE) };
  });
  return (place) => {
    const failed = tests.filter(({ isMet }) => !isMet(place));
    let stray: Stray | undefined;
    for (const { condition, isFree, mayLack } of failed) {
      const found = valuesAt(place, condition.path);
      const value = found.find(isFree);
      if (value !== undefined && condition.values) stray = { condition, value: `${value}` };
      else if (found.length > 0) return undefined;
      else if (failed.length < tests.length && !mayLack) stray ??= { condition, value: NO_VALUE };
    }
    return stray;
  };
}

export type StrayFinder = (place: Place, matches: readonly Match[]) => Stray | undefined;

/**
 * Finds the records that may be a rule's event under another name: those whose name speaks of it,
 * and those that no rule takes, unless their fields or their name show them to be something else.
 */
export function strayFinder(rule: Rule, mapping: Mapping): StrayFinder {
  if (TABLES[rule.kind].length === 0) return () => undefined;
  const topic = topicOfRule(rule);
  const telling = tellingPaths(rule, mapping);
  const strayAt = strayingFrom(rule, mapping);
  const { type, ignore = [] } = mapping;
  const isIgnored = anyOf(ignore);

  return (place, matches) => {
    const stray = strayAt(place);
    if (!stray || (type && valuesAt(place, type).some(isIgnored))) return undefined;
    if (namesTopic(stray.value, topic)) return stray;
    const isTaken = matches.some(
      (match) => !FRAMING.includes(match.rule.kind) && isWithin(match.place, place),
    );
    if (isTaken || NEVER_COUNTED.includes(rule.kind) || isRoutine(stray.value)) return undefined;
    const mayBe = telling.length > 0 ? holdsAny(place, telling) : stray.value !== NO_VALUE;
    return mayBe ? stray : undefined;
  };
}
