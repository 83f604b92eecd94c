import { isObject } from "../../input/json.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { SchemaNode } from "../read/documents.ts";

// Weaver has four syntaxes: `groups`, `definition/2`, and the resolved and materialized forms of
// the latter. This file reads them all into groups of attributes that may build on other groups.

const LEVELS = ["required", "conditionally_required", "recommended", "opt_in"] as const;
const GROUP_TYPES = [
  "span",
  "event",
  "attribute_group",
  "metric",
  "metric_group",
  "entity",
  "resource",
  "scope",
  "undefined",
];

export type Level = (typeof LEVELS)[number];

/** One mention of an attribute. What it leaves unsaid comes from an earlier one, or the definition. */
export interface Attribute {
  key: string;
  /** As Weaver writes it: a name such as `int`, or an enum's `members`. */
  type?: unknown;
  level?: Level;
  /** Its condition is that there is such a thing, so its absence says that there was none. */
  absentIfNone?: boolean;
  node: SchemaNode;
}

export interface RegistryGroup {
  id: string;
  /** Anything but a span or an event is only of use to build on. */
  kind: "span" | "event" | "other";
  /** What reports call it: an event's name, or else its id. */
  name: string;
  /** The groups that it builds on, with where it says so. A later one wins. */
  parents: { id: string; node: SchemaNode }[];
  attributes: Attribute[];
  node: SchemaNode;
}

/** The conditions that OpenTelemetry's own conventions give `error.type`. Other words are not judged. */
const ON_FAILURE = [
  "if the operation ended in an error",
  "if and only if an error has occurred",
  "if and only if the operation failed",
];

export function requirementOf(
  node: SchemaNode,
  key?: string,
): Pick<Attribute, "level" | "absentIfNone"> {
  const written = node.child("requirement_level");
  if (!written || written.value === null) return {};
  const [name, condition] = isObject(written.value)
    ? (Object.entries(written.value)[0] ?? [])
    : [written.value];
  const level = LEVELS.find((known) => known === (name === "optional" ? "opt_in" : name));
  const words = String(condition).trim().replace(/\.$/, "").toLowerCase();
  const isDeclared = node.child("annotations")?.child("answerable")?.get("absentIfNone") === true;
  if (level)
    return {
      level,
      absentIfNone: isDeclared || (key === "error.type" && ON_FAILURE.includes(words)),
    };
  const next = didYouMean(String(name), LEVELS, `use one of ${LEVELS.join(", ")}`);
  throw written.error(`there is no requirement_level "${name}"; ${next}`);
}

function nameIn(node: SchemaNode | undefined, ...keys: string[]): string | undefined {
  return keys.map((key) => node?.get(key)).find((value) => typeof value === "string");
}

function idOf(node: SchemaNode, ...keys: string[]): string {
  const id = nameIn(node, ...keys);
  if (id === undefined) throw node.error(`this has no ${keys[0]}; add one`);
  return id;
}

function attributeOf(node: SchemaNode, group: SchemaNode, file: SchemaNode): Attribute {
  // A resolved registry names an attribute by its place in a catalog.
  const base = node.get("base");
  const defined =
    (typeof base === "number" && file.child("attribute_catalog")?.child(base)) || node;
  const prefix = node.get("id") && group.get("prefix") ? `${group.get("prefix")}.` : "";
  const key = prefix + idOf(defined, "ref", "key", "id", "name");
  return { key, type: defined.get("type"), ...requirementOf(node, key), node };
}

/** The fields of an event's body, as attributes. A field is no surer than the map that holds it. */
function bodyFields(body: SchemaNode, key: string, above?: Attribute): Attribute[] {
  const type = body.get("type") === "enum" ? { members: body.get("members") } : body.get("type");
  const own = { key, type, ...requirementOf(body), node: body };
  const field = !above || above.level === "required" ? own : { ...above, key, type };
  const fields = body.list("fields");
  if (fields.length === 0) return [field];
  return fields.flatMap((inner) => bodyFields(inner, `${key}.${idOf(inner, "id")}`, field));
}

function groupOf(
  node: SchemaNode,
  file: SchemaNode,
  kind: RegistryGroup["kind"],
  id: string,
  name = id,
): RegistryGroup {
  const entries = node.list("attributes");
  const parents = [
    node.child("extends") ?? node.child("ref") ?? [],
    node.list("include_groups"),
    entries.flatMap((entry) => entry.child("ref_group") ?? []),
  ].flat();
  const body = node.child("body");
  const attributes = [
    ...entries.filter((one) => !one.get("ref_group")).map((one) => attributeOf(one, node, file)),
    ...(body?.value ? bodyFields(body, "body") : []),
  ];
  const links = parents.map((parent) => ({ id: String(parent.value), node: parent }));
  return { id, kind, name, parents: links, attributes, node };
}

function firstSyntax(file: SchemaNode): RegistryGroup[] {
  return file.list("groups").map((node) => {
    const type = node.get("type") ?? "span";
    if (!GROUP_TYPES.includes(String(type))) {
      const next = didYouMean(String(type), GROUP_TYPES, "use span, event or attribute_group");
      throw node.child("type")?.error(`there is no group type "${type}"; ${next}`);
    }
    const kind = type === "span" || type === "event" ? type : "other";
    const name = kind === "event" ? nameIn(node, "name") : undefined;
    return groupOf(node, file, kind, idOf(node, "id"), name);
  });
}

function secondSyntax(file: SchemaNode): RegistryGroup[] {
  const top = file.child("registry") ?? file;
  const signals = (kind: "span" | "event", key: string) => {
    const defined = top.list(`${kind}s`).map((node) => groupOf(node, file, kind, idOf(node, key)));
    const refinements = [
      ...file.list(`${kind}_refinements`),
      ...(file.child("refinements")?.list(`${kind}s`) ?? []),
    ].map((node) => groupOf(node, file, kind, idOf(node, "id")));
    // A resolved registry lists each signal again, as a refinement of itself.
    return [...defined, ...refinements.filter(({ id }) => !defined.some((one) => one.id === id))];
  };
  const definesAttributes = top === file && file.get("attributes") !== undefined;
  return [
    ...(definesAttributes ? [groupOf(file, file, "other", "")] : []),
    ...top.list("attribute_groups").map((node) => groupOf(node, file, "other", idOf(node, "id"))),
    ...signals("span", "type"),
    ...signals("event", "name"),
  ];
}

export const groupsIn = (file: SchemaNode): RegistryGroup[] => [
  ...firstSyntax(file),
  ...secondSyntax(file),
];
