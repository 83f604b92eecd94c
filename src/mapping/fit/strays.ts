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

export type StrayFinder = (place: Place, matches: readonly Match[]) => Stray | undefined;

/**
 * Finds the records that may be a rule's event under another name: those whose name speaks of it,
 * and those that no rule takes, unless their fields or their name show them to be something else.
 */
export function strayFinder(rule: Rule, mapping: Mapping): StrayFinder {
  if (TABLES[rule.kind].length === 0) return () => undefined;
  const topic = topicOfRule(rule);
  const telling = tellingPaths(rule, mapping);
  const tools = new Set(Object.keys(mapping.tools ?? {}));
  const tests = rule.when.map((condition) => ({
    condition,
    isMet: meets(condition),
    isAccounted: accountedAt(condition.path, mapping),
  }));

  const strayAt = (place: Place): Stray | undefined => {
    let stray: Stray | undefined;
    for (const { condition, isMet, isAccounted } of tests) {
      if (isMet(place)) continue;
      const found = valuesAt(place, condition.path);
      if (found.length === 0) continue;
      const value = found.find((one) => !isAccounted(one) && isLabel(one) && !tools.has(`${one}`));
      if (value === undefined || !condition.values) return undefined;
      stray = { condition, value: `${value}` };
    }
    return stray;
  };

  return (place, matches) => {
    const stray = strayAt(place);
    if (!stray || namesTopic(stray.value, topic)) return stray;
    const isTaken = matches.some(
      (match) => !FRAMING.includes(match.rule.kind) && isWithin(match.place, place),
    );
    if (isTaken || NEVER_COUNTED.includes(rule.kind) || isRoutine(stray.value)) return undefined;
    return telling.length === 0 || holdsAny(place, telling) ? stray : undefined;
  };
}
