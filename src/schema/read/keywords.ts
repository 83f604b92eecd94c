import { isObject, type JsonObject } from "../../input/json.ts";
import { unique } from "../../model/collections.ts";
import { didYouMean } from "../../model/suggest.ts";
import type { SchemaNode } from "./documents.ts";

// What one schema says by itself, leaving aside those that it refers to.

/** The keyword under which a schema may say what its types cannot, such as what each tool does. */
export const NOTES = "x-answerable";
/** In a schema made from a registry: the requirement level of an attribute that may be left out. */
export const LEVEL = "x-requirement-level";
/** In a schema made from a registry: the name of the span or event that a record is. */
export const EVENT_NAME = "x-signal";

export const TYPES = ["null", "boolean", "number", "string", "array", "object"] as const;
export type JsonType = (typeof TYPES)[number];

export function typeOf(value: unknown) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export function typesIn(node: SchemaNode): unknown[] | undefined {
  const named = node.get("type");
  if (named === undefined) return undefined;
  // In YAML, a bare `null` among the types is no string.
  const types = [named].flat().map((type) => (type === "integer" ? "number" : String(type)));
  const unknown = types.find((type) => !TYPES.some((known) => known === type));
  if (unknown === undefined) return types;
  const next = didYouMean(
    unknown,
    [...TYPES, "integer"],
    `use integer or one of ${TYPES.join(", ")}`,
  );
  throw (node.child("type") ?? node).error(`there is no type "${unknown}"; ${next}`);
}

export function valuesIn(node: SchemaNode): unknown[] | undefined {
  const [only, listed] = [node.get("const"), node.get("enum")];
  if (only !== undefined) return [only];
  return Array.isArray(listed) ? listed : undefined;
}

/** What a `not` of one keyword rules out. */
export function bans(node: SchemaNode): SchemaNode[] {
  const not = node.child("not");
  return not && isObject(not.value) && assertionsOf(not.value).length === 1 ? [not] : [];
}

export function keysIn(nodes: readonly SchemaNode[]): string[] {
  const declared = nodes
    .map((node) => node.get("properties"))
    .filter(isObject)
    .flatMap(Object.keys);
  const required = nodes.flatMap((node) => node.get("required"));
  return unique([...declared, ...required]).filter((key) => typeof key === "string");
}

const ANNOTATIONS = /^(\$comment|\$schema|title|description|examples|default|x-.*)$/;

/** The keywords of a schema that say something of a value. */
const assertionsOf = (schema: JsonObject): string[] =>
  Object.keys(schema).filter((keyword) => !ANNOTATIONS.test(keyword));

function breaches(node: SchemaNode, keyword: string, depth: number): unknown[] {
  const value = node.get(keyword);
  const each = (nodes: SchemaNode[]) => nodes.map((part) => opposite(part, depth + 1));
  if (["const", "enum", "type"].includes(keyword)) return [{ not: { [keyword]: value } }];
  if (keyword === "not") return [value];
  if (keyword === "allOf") return each(node.list(keyword));
  if (keyword === "anyOf") return [{ allOf: each(node.list(keyword)) }];
  if (keyword === "$ref") return each([node.target() ?? []].flat());
  if (keyword === "required") {
    return node.list(keyword).map((key) => ({ properties: { [String(key.value)]: false } }));
  }
  if (keyword !== "properties") return [true];
  return (node.child(keyword)?.entries() ?? []).map(([key, property]) => ({
    type: "object",
    required: [key],
    properties: { [key]: opposite(property, depth + 1) },
  }));
}

const DEEPEST = 8;

/**
 * A schema for the values that fail an `if`. Where that cannot be put simply it allows more, which
 * can only weaken what the whole schema is found to guarantee.
 */
export function opposite(node: SchemaNode, depth = 0): unknown {
  if (!isObject(node.value)) return node.value === false;
  if (depth > DEEPEST) return true;
  const ways = assertionsOf(node.value).flatMap((keyword) => breaches(node, keyword, depth));
  return ways.includes(true) || { anyOf: ways };
}
