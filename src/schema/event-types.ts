import { isObject } from "../input/json.ts";
import { named, says } from "../mapping/names.ts";
import { parsePath } from "../mapping/paths.ts";
import { unique } from "../model/collections.ts";
import type { Position } from "../model/facts.ts";
import {
  type EventFilter,
  type FieldProblem,
  lengthLimitIn,
  lookUp,
  matching,
  valuesOf,
} from "./look-up.ts";
import type { EventSchema } from "./read/event-schema.ts";
import type { JsonType } from "./read/keywords.ts";
import type { Variant } from "./read/variants.ts";

export interface SchemaField extends Position {
  /** As a mapping would write it. */
  path: string;
  types: JsonType[];
  /** All that it can hold, where the schema lists that. */
  values: unknown[] | undefined;
  /** None, if it is guaranteed. */
  problems: FieldProblem[];
}

const DEEPEST = 7;
const MOST_FIELDS = 500;

/** Every path that some variants declare, the nearest first. A variant that holds itself is entered once. */
function pathsIn(records: readonly Variant[], filter: EventFilter): string[] {
  const paths = new Set<string>();
  let level = records.map((variant) => ({ variant, path: "", above: [] as unknown[] }));
  for (let depth = 0; depth < DEEPEST && paths.size < MOST_FIELDS; depth++) {
    level = level.flatMap(({ variant, path, above }) => {
      const own = variant.nodes.at(-1)?.value;
      if (above.includes(own) || paths.size >= MOST_FIELDS) return [];
      const parts = [
        ...variant.keys.map(
          (key) => [path ? `${path}.${key}` : key, variant.property(key)] as const,
        ),
        [`${path}[]`, path ? variant.items() : []] as const,
      ];
      return parts.flatMap(([below, variants]) => {
        const { steps } = parsePath(below);
        const taken = matching(variants, filter, steps.at(-1), steps.length);
        if (taken.length > 0) paths.add(below);
        return taken.map((part) => ({ variant: part, path: below, above: [...above, own] }));
      });
    });
  }
  return [...paths];
}

/** The fields of the records that a filter takes. */
function fieldsIn(variants: readonly Variant[], filter: EventFilter): SchemaField[] {
  const records = matching(variants, filter);
  return pathsIn(records, filter).flatMap((path) => {
    const { variants: held, problems, at } = lookUp(records, filter, parsePath(path));
    if (!at) return [];
    const types = unique(held.flatMap((variant) => variant.types));
    const caps = held.flatMap((variant) => lengthLimitIn(variant, path) ?? []);
    return { ...at, path, types, values: valuesOf(held), problems: [...problems, ...caps] };
  });
}

/** One kind of record, or of item in a record's list. */
export interface EventType extends Position {
  /** Its tag, or the name of its list; empty in a schema of one kind of record. */
  name: string;
  /** The list that it is an item of. */
  each: string | undefined;
  /** The values that tell it from the others, by path; `*` is any value. */
  when: Record<string, string>;
  fields: SchemaField[];
  /** The fields of the record, and of the items, that hold it; the nearest first. */
  outer: SchemaField[];
}

type TypeScope = Omit<EventType, "fields">;

const DEEPEST_LIST = 3;

const filterOf = ({ each, when }: TypeScope): EventFilter => ({
  when: Object.entries(when).map(([path, value]) => ({ path: parsePath(path), values: [value] })),
  given: [each ?? [], Object.keys(when).filter((path) => when[path] === "*")].flat().map(parsePath),
});

const isUnder = (path: string, holders: readonly SchemaField[]) =>
  holders.some((holder) => path.startsWith(`${holder.path}.`));

const soundsLikeEvent = (name: string) =>
  says(name, "tool", "model", "prompt", "call", "start", "end");

/** How likely a field is to be the tag of event types, as digits that sort. A subtype's tag needs more signs. */
function rankAsTag(
  field: SchemaField,
  held: readonly Variant[],
  names: readonly string[],
  second: boolean,
) {
  const isApart =
    new Set(held.flatMap(({ values }) => (values?.length === 1 ? values : []))).size > 1;
  const isNamedSo = named([field], "type").length > 0;
  const isOther = (["tool", "status", "model"] as const).some((name) => named([field], name)[0]);
  const eventWords = names.filter(soundsLikeEvent).length;
  const tells = second
    ? isNamedSo && eventWords > 1
    : (isNamedSo && (isApart || eventWords > 0)) || (!isOther && (isApart || eventWords > 1));
  return tells ? [eventWords > 0, isNamedSo].map(Number).join("") : undefined;
}

/** The field whose values name kinds of event. */
function tagAmong(
  fields: SchemaField[],
  { variants }: EventSchema,
  within: TypeScope,
  second: boolean,
) {
  const filter = filterOf(within);
  const declared = variants
    .flatMap((variant) => variant.keyword("discriminator"))
    .map((given) => (isObject(given) ? given.propertyName : given));
  const payloads = named(fields, "arguments");
  const candidates = unique([...named(fields, "type"), ...fields]).filter(
    ({ path, problems }) =>
      !Object.hasOwn(within.when, path) &&
      !isUnder(path, payloads) &&
      !problems.some(({ why }) => why === "absent"),
  );
  const tags = candidates.flatMap((field) => {
    const { path } = field;
    // An `if` may name some values of a tag that allows any.
    const held = lookUp(variants, filter, parsePath(path)).variants;
    const names = unique(held.flatMap(({ values }) => values ?? [])).filter(
      (value) => typeof value === "string",
    );
    const rank = declared.includes(path) ? "2" : rankAsTag(field, held, names, second);
    return rank && names.length > 0 ? { path, names, rank } : [];
  });
  return tags.sort((a, b) => b.rank.localeCompare(a.rank))[0];
}

/** Alternatives with no tag, each told by a key that only it has, and named by its title or that key. */
function byOwnKeys(variants: readonly Variant[], within: TypeScope): TypeScope[] | undefined {
  const kinds = variants.flatMap((variant) => {
    const others = variants.filter((other) => other !== variant);
    const own = variant.keys.filter(
      (key) => variant.requires(key) && others.every(({ keys }) => !keys.includes(key)),
    );
    // The drafter takes no tag for a tool's name.
    const key = own.find((path) => named([{ path }], "tool").length === 0) ?? own[0];
    const titled = variant.nodes.findLast(
      (node) =>
        !others.some(({ nodes }) => nodes.includes(node)) &&
        (node.get("title") ?? node.get("$ref")),
    );
    const title =
      titled?.get("title") ??
      String(titled?.get("$ref") ?? "")
        .split("/")
        .at(-1);
    return key === undefined ? [] : { ...within, name: String(title || key), when: { [key]: "*" } };
  });
  return variants.length > 1 && kinds.length === variants.length ? kinds : undefined;
}

function typesWithin(schema: EventSchema, within: TypeScope, splits: number): EventType[] {
  const { each, when } = within;
  const filter = filterOf(within);
  const all = fieldsIn(schema.variants, filter);
  const prefix = each === undefined ? "" : `${each}.`;
  const below = all.filter(({ path }) => path.startsWith(prefix));
  const fields = below.filter(({ path }) => !path.slice(prefix.length).includes("[]"));

  const tag = splits < 2 ? tagAmong(fields, schema, within, splits > 0) : undefined;
  const kinds = tag
    ? tag.names.map((name) => ({
        ...within,
        name: splits > 0 ? `${within.name} ${name}` : name,
        when: { ...when, [tag.path]: name },
      }))
    : splits === 0 && each === undefined && byOwnKeys(matching(schema.variants, filter), within);
  if (kinds) return kinds.flatMap((kind) => typesWithin(schema, kind, splits + 1));

  const content = (["arguments", "result", "request"] as const).flatMap((name) =>
    named(fields, name),
  );
  const lists = fields.filter(
    (field) =>
      field.path.split("[]").length <= DEEPEST_LIST &&
      !(content.includes(field) && !/content$/.test(field.path)) &&
      !isUnder(field.path, content) &&
      below.some(({ path }) => path.startsWith(`${field.path}[].`)),
  );
  const { file, line } = all.findLast(({ path }) => Object.hasOwn(when, path)) ?? within;
  const items = lists.flatMap(({ path, file, line }) => {
    const list = { name: path.split(".").at(-1) ?? "", each: `${path}[]`, file, line };
    return typesWithin(schema, { ...list, when, outer: [...fields, ...within.outer] }, 0);
  });
  return [{ ...within, file, line, fields }, ...items];
}

/** A schema as its author thinks of it: its event types, each with its fields and their lines. */
export const eventTypesOf = (schema: EventSchema): EventType[] =>
  typesWithin(schema, { ...schema.record.at, name: "", each: undefined, when: {}, outer: [] }, 0);
