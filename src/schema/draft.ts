import { parseDocument } from "yaml";
import { draftMapping } from "../mapping/draft/drafter.ts";
import type { Column, Profile } from "../mapping/draft/profile.ts";
import { mappingSchema } from "../mapping/file/schema.ts";
import { named, says, snake } from "../mapping/names.ts";
import { isLiteral } from "../mapping/patterns.ts";
import { type EventType, eventTypesOf, type SchemaField } from "./event-types.ts";
import type { EventSchema } from "./read/event-schema.ts";
import { NOTES } from "./read/keywords.ts";
import { draftForSpans, withStatuses } from "./registry/span-rules.ts";
import { readEventSchema } from "./schema-file.ts";

const notesSchema = mappingSchema
  .pick({ tools: true, inputIncludesCache: true, outputIncludesReasoning: true, blindSpots: true })
  .optional();

const OWN_TO = {
  tool: ["tool", "arguments", "result", "exitCode"],
  model: ["input", "output", "cost", "cacheRead", "cacheWrite", "reasoning", "model"],
} as const;

const familyOf = ({ name }: EventType) =>
  (["tool", "model"] as const).find((word) => says(name, word));

const has = ({ problems }: SchemaField, wanted: string) =>
  problems.some(({ why }) => why === wanted);

/**
 * A schema may list all fields at its top, and require each for some types. An optional field that
 * every type has then belongs to the family of types that requires it, or that its name suggests.
 */
function isOwn(field: SchemaField, type: EventType, types: readonly EventType[]): boolean {
  const siblings = types.filter(({ each }) => each === type.each);
  const copyIn = ({ fields }: EventType) =>
    fields.find(({ path, line }) => path === field.path && line === field.line);
  if (siblings.length < 2 || !has(field, "optional") || !siblings.every(copyIn)) return true;
  const requiring = siblings.filter((sibling) => !has(copyIn(sibling) ?? field, "optional"));
  const suggested = siblings.filter((sibling) => {
    const family = familyOf(sibling);
    return family && OWN_TO[family].some((name) => named([field], name).length > 0);
  });
  const owners = requiring.length > 0 ? requiring : suggested;
  const isCommon = (["session", "time", "sequence", "turn"] as const).some(
    (name) => named([field], name)[0],
  );
  return (
    isCommon ||
    owners.length === 0 ||
    owners.some((owner) => familyOf(owner) && familyOf(owner) === familyOf(type))
  );
}

/** Words for a field that allows any text. In a log, any other word is reported and answers nothing. */
const PLAIN_WORDS: [RegExp, string[]][] = [
  [/(^|_)(status|outcome)$/, ["ok", "error"]],
  [/(^|_)decision$/, ["allowed", "denied"]],
  [/(^|_)reason$/, ["completed"]],
];

const assumedValues = ({ path, types }: SchemaField) =>
  types.includes("string") ? PLAIN_WORDS.find(([name]) => name.test(snake(path)))?.[1] : undefined;

function columnOf(field: SchemaField, { name }: EventType): Column {
  const { path, types, values, problems } = field;
  const limits = problems.flatMap(({ why, value, of }) =>
    why === "capped" && of === "characters" ? Number(value) : [],
  );
  // In a known type of event, an optional field is mapped as if it were always there, so that its
  // absence is a gap.
  const isMeantAlways =
    named([field], "sequence").length === 0 &&
    (name !== "" || !has(field, "optional") || types.includes("boolean"));
  return {
    path,
    types: new Set(types.filter((type) => type !== "null")),
    always: !has(field, "absent") && (problems.length === 0 || isMeantAlways),
    values: values?.filter(isLiteral) ?? assumedValues(field),
    maxLength: limits.length > 0 ? Math.max(1, Math.min(...limits)) : undefined,
    samples: [],
  };
}

function profileOf(types: readonly EventType[]): Profile {
  const shapes = types.map((type) => ({
    label: type.name,
    each: type.each,
    when: type.when,
    columns: type.fields
      .filter((field) => isOwn(field, type, types))
      .map((field) => columnOf(field, type)),
    outer: type.outer.map((field) => columnOf(field, type)),
  }));
  const [[path, value] = []] = Object.entries(types[0]?.when ?? {});
  return { type: value === "*" ? undefined : path, shapes };
}

/** The text of a mapping for the logs that a schema describes. */
export function draftFromSchema(
  { record, variants, registry }: EventSchema,
  types: readonly EventType[],
): string {
  const byNames = () => draftMapping(profileOf(types));
  const text = registry ? (draftForSpans(types) ?? withStatuses(byNames())) : byNames();
  if (text === undefined) {
    throw record.error(
      "no event here looks like a tool call or a model call; write a mapping as docs/mappings.md shows, and give it with --from",
    );
  }
  const written = variants[0]?.nodes.map((node) => node.child(NOTES)).find(Boolean);
  const notes = notesSchema.safeParse(written?.value);
  if (!notes.success) {
    const [issue] = notes.error.issues;
    throw written?.error(
      `${[NOTES, ...(issue?.path ?? [])].join(".")}: ${issue?.message}; write it as a mapping does`,
    );
  }
  if (!notes.data) return text;
  const settled = text.replace(/^# (\w+): .*\n/gm, (line, key) =>
    Object.hasOwn(notes.data ?? {}, key) ? "" : line,
  );
  const document = parseDocument(settled);
  for (const [key, value] of Object.entries(notes.data)) document.set(key, value);
  return document.toString({ lineWidth: 0 });
}

export function draftFromSchemaFile(file: string): string {
  const schema = readEventSchema(file);
  return draftFromSchema(schema, eventTypesOf(schema));
}
