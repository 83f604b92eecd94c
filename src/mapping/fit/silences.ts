import type { YamlPath } from "../../config/yaml-file.ts";
import type { FieldName } from "../language.ts";
import { type Field, type Mapping, ownPaths, pathsOf, type Rule } from "../mapping.ts";
import type { Path, Place } from "../paths.ts";
import { meets } from "../read/match.ts";
import { type Topic, topicOfField, topicOfRule } from "./topics.ts";

/** A part of a mapping that reads "it did not happen" from a record that lacks its paths. */
export interface Silence {
  at: YamlPath;
  rule: Rule;
  /** The field that is silent. With none, it is the rule that takes nothing. */
  field?: FieldName;
  paths: readonly Path[];
  topic: Topic;
  /** The paths that mean something else in such a record. */
  explained: ReadonlySet<string>;
  /** For a rule: whether a record would be its event if it had one of the paths. */
  concerns(place: Place): boolean;
}

/** Left out, these mean a first attempt, a root session and a whole result, with no `absent`. */
const SILENT_FIELDS: readonly FieldName[] = ["attempt", "parent", "cut"];

const textsOf = (paths: readonly Path[]) => paths.map(({ text }) => text);

function silentFields(rule: Rule): Silence[] {
  const fields = Object.entries(rule.fields) as [FieldName, Field][];
  // An error's code is a sign of failure, although the rule reads it.
  const read = fields.flatMap(([name, { paths }]) => (name === "error" ? [] : paths));
  const explained = new Set(textsOf([...read, ...rule.when.map(({ path }) => path)]));
  return fields.flatMap(([name, field]) => {
    const { at, paths, absent } = field;
    if (paths.length === 0 || (absent === undefined && !SILENT_FIELDS.includes(name))) return [];
    const topic = topicOfField(name, field);
    return { at, rule, field: name, paths, topic, explained, concerns: () => true };
  });
}

function silentChoices(rule: Rule, mapping: Mapping): Silence[] {
  const topic = topicOfRule(rule);
  if (!topic) return [];
  const shared = { rule, topic, explained: new Set(pathsOf(mapping).keys()) };
  if (rule.when.length === 0) {
    const paths = rule.each ? [] : ownPaths(rule, mapping);
    return paths.length > 0 ? [{ ...shared, at: rule.at, paths, concerns: () => true }] : [];
  }
  return rule.when.flatMap((condition) => {
    const { at, path, values } = condition;
    if (!values || path.text === mapping.type?.text) return [];
    const others = rule.when.filter((other) => other !== condition).map(meets);
    const concerns = (place: Place) => others.every((isMet) => isMet(place));
    return { ...shared, at, paths: [path], concerns };
  });
}

export const silencesOf = (mapping: Mapping): Silence[] =>
  mapping.rules.flatMap((rule) => [...silentFields(rule), ...silentChoices(rule, mapping)]);
