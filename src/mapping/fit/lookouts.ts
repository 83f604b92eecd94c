import { type Mapping, nameOf, type Rule } from "../mapping.ts";
import type { Path } from "../paths.ts";
import { sight } from "./sights.ts";
import { type Silence, silencesOf } from "./silences.ts";
import { callPaths, type StrayFinder, strayFinder } from "./strays.ts";

/** What to look out for on behalf of one rule. */
export interface Lookout {
  rule: Rule;
  /** The sight of its taking a record. */
  used: string;
  callPaths: readonly Path[];
  findStray: StrayFinder;
  silences: readonly Silence[];
}

export function lookoutsOf(mapping: Mapping): Map<Rule, Lookout> {
  const silences = silencesOf(mapping);
  const lookoutFor = (rule: Rule): Lookout => ({
    rule,
    used: sight("used", nameOf(rule)),
    callPaths: callPaths(rule),
    findStray: strayFinder(rule, mapping),
    silences: silences.filter((silence) => silence.rule === rule),
  });
  return new Map(mapping.rules.map((rule) => [rule, lookoutFor(rule)]));
}
