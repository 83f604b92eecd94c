import { isObject, type JsonObject } from "../../input/json.ts";
import { UserError } from "../../model/user-error.ts";
import { derivedSchema, type SchemaNode } from "../read/documents.ts";
import type { EventSchema } from "../read/event-schema.ts";
import { EVENT_NAME, LEVEL, NOTES } from "../read/keywords.ts";
import { variantsOf } from "../read/variants.ts";
import { readRegistryFiles } from "./files.ts";
import { type Attribute, requirementOf } from "./groups.ts";
import { type AgentSignal, agentSignals } from "./roles.ts";
import { bareId, signalsOf } from "./signals.ts";

// A registry is audited as the JSON Schema of flat records: one for each span or event, with its
// attributes beside the fields that OpenTelemetry gives every signal.

/** The fields that no registry needs to declare. `signal` holds a span's role, or else the signal's name. */
export const SIGNAL_FIELDS = {
  signal: "signal",
  time: "timestamp",
  endTime: "end_timestamp",
  trace: "trace_id",
  span: "span_id",
  parent: "parent_span_id",
} as const;

const TYPES: Record<string, string> = {
  string: "string",
  int: "integer",
  double: "number",
  boolean: "boolean",
};
const ANY = ["string", "number", "boolean", "array", "object"];

const conditionIsTheEvent = ({ level, absentIfNone }: Attribute) =>
  level === "conditionally_required" && absentIfNone;

/** An attribute that is defined in a registry which is not at hand has only its name to go by. */
function typeByName(key: string): string {
  if (/(tokens|[._]code|count)$/.test(key)) return "int";
  return /(messages|arguments|result)$/.test(key) ? "any" : "string";
}

function valueSchema({ key, type = typeByName(key) }: Attribute): JsonObject {
  if (isObject(type) && Array.isArray(type.members)) {
    return { enum: type.members.filter(isObject).map(({ value }) => value) };
  }
  const name = String(type);
  if (name.startsWith("template") || name === "map") return { type: "object" };
  return { type: name.endsWith("[]") ? "array" : (TYPES[name] ?? ANY) };
}

function recordSchema(signal: AgentSignal, isTraced: boolean, origins: Map<unknown, SchemaNode>) {
  const { kind, name, role, node, attributes } = signal;
  const { time, trace, endTime, span, parent } = SIGNAL_FIELDS;
  const given =
    kind === "span" ? [time, trace, endTime, span, parent] : [time, ...(isTraced ? [trace] : [])];
  const isOptIn = requirementOf(node).level === "opt_in";
  const properties = new Map<string, JsonObject>([
    [SIGNAL_FIELDS.signal, { const: role ?? bareId(name), ...(isOptIn && { [LEVEL]: "opt_in" }) }],
    ...given.map((key) => [key, { type: "string" }] as [string, JsonObject]),
  ]);
  for (const attribute of attributes.filter(({ key }) => !properties.has(key))) {
    const { key, level = "recommended" } = attribute;
    const isSure = level === "required" || conditionIsTheEvent(attribute);
    const schema = { ...valueSchema(attribute), ...(!isSure && { [LEVEL]: level }) };
    properties.set(key, schema);
    origins.set(schema, attribute.node);
  }
  const record = {
    [EVENT_NAME]: name,
    required: [...properties].flatMap(([key, schema]) => (LEVEL in schema ? [] : key)),
    properties: Object.fromEntries(properties),
  };
  origins.set(record, node);
  return record;
}

function assumptionsOf(signals: readonly AgentSignal[]): string[] {
  const conditional = signals.flatMap(({ attributes }) => attributes.filter(conditionIsTheEvent));
  const keys = new Set(conditional.map(({ key }) => key));
  const unresolved = new Set(signals.flatMap((signal) => signal.unresolved));
  const inTraces =
    "No span is sampled away, each event is in its trace, and a subagent's span lies within that of the call that ran it.";
  const asRecords =
    "With no span for a call, each signal is saved as a flat record, and read with the mapping that `map --schema` drafts.";
  return [
    signals.some(({ role }) => role && role !== "invoke_agent") ? inTraces : asRecords,
    ...[...keys].map((key) => `${key} is left out only where there is none to record.`),
    ...[...unresolved].map((id) => `${id}, which is not in the files, adds no attribute.`),
  ];
}

/** Reads a Weaver registry, as a file or a folder. Each part of the schema cites the line that it came from. */
export function readRegistry(path: string): EventSchema {
  const signals = agentSignals(signalsOf(readRegistryFiles(path)));
  const first = signals.find(({ role }) => role) ?? signals[0];
  if (!first) {
    throw new UserError(
      `${path}: no span or event is defined here; name the folder of a Weaver registry that has some, or a JSON Schema`,
    );
  }
  const origins = new Map<unknown, SchemaNode>();
  const notes = signals
    .map(({ node }) => node.child("annotations")?.child("answerable"))
    .find(Boolean);
  if (notes) origins.set(notes.value, notes);
  const schema = {
    type: "object",
    discriminator: SIGNAL_FIELDS.signal,
    anyOf: signals.map((signal) => recordSchema(signal, first.role !== undefined, origins)),
    [NOTES]: notes?.value,
  };
  const record = derivedSchema(schema, first.node, origins);
  const registry = { assumes: assumptionsOf(signals) };
  return { file: path, dialect: "", record, variants: variantsOf([record]), registry };
}
