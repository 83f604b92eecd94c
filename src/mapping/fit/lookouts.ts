import { type Field, type Mapping, nameOf, pathsOf, type Rule, testedPaths } from "../mapping.ts";
import type { Path, Place } from "../paths.ts";
import { anyOf } from "../patterns.ts";
import { slipFinder } from "./near-paths.ts";
import { holdsWords, namesKinds } from "./quoting.ts";
import { sight } from "./sights.ts";
import { type Silence, silencesOf } from "./silences.ts";
import { type StandInFinder, standInFinder } from "./stand-ins.ts";
import { callPaths, type StrayFinder, strayFinder } from "./strays.ts";

/** A silence, with the sight of its being broken. */
export interface Listener extends Silence {
  used: string;
  findStandIn: StandInFinder;
}

/** What to look out for on behalf of one rule. */
export interface Lookout {
  rule: Rule;
  /** The sight of its taking a record. */
  used: string;
  callPaths: readonly Path[];
  findStrays: StrayFinder;
  /** For each path by which it chooses records. */
  slipFinders: ReadonlyMap<Path, (place: Place) => Path[]>;
  silences: readonly Listener[];
  /** Whether any word of its status may be kept, or only the plainest. */
  namesStatuses: boolean;
}

/** The paths by which a rule chooses its records. */
export function choosers(rule: Rule): Path[] {
  const tested = testedPaths(rule);
  if (rule.each) return [rule.each, ...tested];
  return rule.when.length > 0 ? tested : callPaths(rule);
}

/** Whether the mapping neither reads nor ignores a path. */
export function unreadIn(mapping: Mapping): (path: string) => boolean {
  const lists = mapping.rules.flatMap(({ each }) => each?.text ?? []);
  const mapped = new Set([...pathsOf(mapping).keys(), ...lists]);
  const isIgnored = anyOf(mapping.ignore ?? []);
  return (path) => !mapped.has(path) && !isIgnored(path);
}

export function lookoutsOf(mapping: Mapping): Map<Rule, Lookout> {
  const isUnread = unreadIn(mapping);
  const isEnum = (field: Field) =>
    holdsWords(field, mapping) && field.paths.every((path) => namesKinds(path, mapping));
  const listeners = silencesOf(mapping).map((silence) => ({
    ...silence,
    used: sight("used", nameOf(silence)),
    findStandIn: standInFinder(silence, mapping),
  }));
  const lookoutFor = (rule: Rule): Lookout => ({
    rule,
    used: sight("used", nameOf(rule)),
    callPaths: callPaths(rule),
    findStrays: strayFinder(rule, mapping),
    slipFinders: new Map(choosers(rule).map((path) => [path, slipFinder(path, isUnread)])),
    silences: listeners.filter((silence) => silence.rule === rule),
    namesStatuses: rule.fields.status !== undefined && isEnum(rule.fields.status),
  });
  return new Map(mapping.rules.map((rule) => [rule, lookoutFor(rule)]));
}
