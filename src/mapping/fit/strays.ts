import { likelyMeant } from "../../model/suggest.ts";
import type { EventKind } from "../language.ts";
import { type Condition, type Mapping, ownPaths, type Rule } from "../mapping.ts";
import { snake, word } from "../names.ts";
import { holdsAny, type Path, type Place, valuesAt } from "../paths.ts";
import { anyOf, isScalar } from "../patterns.ts";
import { TABLES } from "../read/losses.ts";
import { isWithin, type Match, meets } from "../read/match.ts";
import { readTruth } from "../spellings.ts";
import { memo } from "./memo.ts";
import { isContent, isIdentifier, isPattern, namesKinds } from "./quoting.ts";
import { takesFailedAttempts, topicOfRule } from "./topics.ts";

/** What a record is said to have where it lacks its type, or another value that a rule tests. */
export const NO_VALUE = "(none)";

/** What stands for a value that no report may repeat. */
export const OTHER_VALUE = "(other)";

/** No answer is "none" for want of these. */
export const NEVER_COUNTED: readonly EventKind[] = ["loss", "total", "turnEnd"];

/** A record that is one of these may well be another event too. */
const FRAMING: readonly EventKind[] = ["sessionStart", "turnStart", "turnEnd", "total"];

/** Kinds of record that have an event's fields without being one. */
const ROUTINE = word("config|init|start|started|delta|chunk|progress|read|get|list|open|view");

/** A value is spelled like a rule's own; its record has a call's fields; or its name or fields fit. */
const SIGNS = ["spelled", "call", "alike"] as const;

/** A value that the mapping does not explain, in a record that may be a rule's event. */
export interface Stray {
  condition: Condition;
  sign: (typeof SIGNS)[number];
  shown: string;
}

/** The paths of the fields that few events have but calls of this rule's kind. */
export const callPaths = ({ fields }: Rule): Path[] =>
  [fields.tool, fields.input].flatMap((field) => field?.paths ?? []);

/** The paths of which a record must have one to pass for a rule's event. */
function tellingPaths(rule: Rule, mapping: Mapping): readonly Path[] {
  const ofCall = callPaths(rule);
  if (ofCall.length > 0 && !takesFailedAttempts(rule)) return ofCall;
  const { id, model, provider, duration, endTime } = rule.fields;
  const ofMany = [id, model, provider, duration, endTime].flatMap((field) => field?.paths ?? []);
  return ownPaths(rule, mapping).filter((path) => !ofMany.includes(path));
}

/** Whether the mapping says what a value at a path is: some rule's, or of no use. */
export function accountedAt({ text }: Path, { rules, ignore = [] }: Mapping) {
  const tests = rules.flatMap(({ when }) => when).filter(({ path }) => path.text === text);
  return anyOf([...ignore, ...tests.flatMap(({ values }) => values ?? [])]);
}

/** The value that a condition asks for in so many words, if it does. */
export const wordOf = ({ values }: Condition): string | undefined =>
  values?.find((value) => !isPattern(value))?.toString();

/** Finds the first value that a record has in the place of a condition's, and what it suggests. */
function otherValue(condition: Condition, rule: Rule, mapping: Mapping) {
  const { path } = condition;
  const asked = wordOf(condition);
  if (asked === undefined || isContent(path.text, mapping)) return () => undefined;
  const { rules, ignore = [], tools } = mapping;
  const values = rules.flatMap(({ when }) => when.flatMap((test) => test.values ?? []));
  const isListed = anyOf([...ignore, ...values].filter((value) => value !== "*"));
  const isKind = namesKinds(path, mapping);
  const judge = memo((value: string) => {
    if (isListed(value)) return null;
    const isName = readTruth(value) === undefined && !Object.hasOwn(tools ?? {}, value);
    return {
      shown: isKind && isIdentifier(value) ? value : OTHER_VALUE,
      isSpelled: /[a-z]{3}/i.test(asked) && likelyMeant(asked, [value]) !== undefined,
      speaks: isName && isKind && topicOfRule(rule)?.kinds?.test(snake(value)),
      isOdd: isName && !ROUTINE.test(snake(value)),
    };
  });
  return (place: Place) =>
    valuesAt(place, path)
      .map((value) => isScalar(value) && /^.{1,48}$/.test(`${value}`) && judge(`${value}`))
      .find(Boolean) || undefined;
}

export type StrayFinder = (place: Place, matches: readonly Match[]) => Stray[];

/** Finds the signs that one record is a rule's event under another name. */
export function strayFinder(rule: Rule, mapping: Mapping): StrayFinder {
  const { type, ignore = [] } = mapping;
  const isIgnored = anyOf(ignore);
  const ofCall = callPaths(rule);
  const isCounted = TABLES[rule.kind].length > 0;
  const telling = NEVER_COUNTED.includes(rule.kind) ? [] : tellingPaths(rule, mapping);
  const tests = rule.when.map((condition) => ({
    condition,
    isMet: meets(condition),
    findOther: otherValue(condition, rule, mapping),
  }));

  const hasFields = (place: Place, matches: readonly Match[]) =>
    holdsAny(place, telling) &&
    !matches.some((match) => !FRAMING.includes(match.rule.kind) && isWithin(match.place, place));

  return (place, matches) => {
    const failed = tests
      .filter(({ isMet }) => !isMet(place))
      .map(({ condition, findOther }) => ({ condition, other: findOther(place) }));
    const mayBe = () =>
      isCounted &&
      failed.every(({ condition, other }) => other || !holdsAny(place, [condition.path])) &&
      !(type && valuesAt(place, type).some(isIgnored));

    return failed.flatMap(({ condition, other }) => {
      const isOdd = other ? other.isOdd : failed.length < tests.length && !isIgnored(NO_VALUE);
      const shows = {
        spelled: other?.isSpelled,
        call: other && holdsAny(place, ofCall),
        alike: (other?.speaks || (isOdd && hasFields(place, matches))) && mayBe(),
      };
      const shown = other?.shown ?? NO_VALUE;
      return SIGNS.flatMap((sign) => (shows[sign] ? { condition, sign, shown } : []));
    });
  };
}
