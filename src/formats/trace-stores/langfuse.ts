import { asId, name, number, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { first } from "../otlp/dialects/dialect.ts";
import { dialectOf } from "../otlp/dialects/index.ts";
import { countsOf } from "../otlp/dialects/langfuse.ts";
import { contentOf } from "../otlp/read/content.ts";
import { type SpanRecord, STATUS_ERROR, STATUS_UNSET } from "../otlp/records.ts";
import { fineTime } from "../otlp/wire-values.ts";
import type { TraceStore } from "./cells.ts";
import { membersOf, objectIn, spanOf } from "./cells.ts";

/** The export to blob storage has the columns of the database, in snake case. */
const cell = (row: JsonObject, key: string) =>
  row[key] ?? row[key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)] ?? undefined;

/** Where no usage came with a call, Langfuse may have counted the tokens of its text itself. */
function usageOf(row: JsonObject): JsonObject {
  const provided = cell(row, "providedUsageDetails");
  if (provided !== undefined && Object.keys(objectIn(provided)).length === 0) return {};
  const { input, output, total, unit } = objectIn(row.usage);
  const oldest = unit === "TOKENS" ? { input, output, total } : undefined;
  const usage = objectIn(cell(row, "usageDetails") ?? oldest);
  // It writes zeros where it has no count.
  return Object.values(usage).some(number) ? usage : {};
}

/** Langfuse adds up only the kinds of token that it has a price for. */
function costOf(row: JsonObject, usage: JsonObject): number | undefined {
  const { total, ...parts } = objectIn(cell(row, "costDetails"));
  const isPriced = ([kind, used]: [string, unknown]) =>
    kind === "total" || kind in parts || !number(used);
  if (Object.keys(parts).length > 0 && !Object.entries(usage).every(isPriced)) return undefined;
  return number(total ?? row.calculatedTotalCost ?? cell(row, "totalCost"));
}

/** The attributes that Langfuse's own SDK would have sent for an observation. */
function asSent(row: JsonObject, usage: JsonObject, metadata: JsonObject): JsonObject {
  const members = {
    type: row.type,
    input: row.input,
    output: row.output,
    "model.name": row.model ?? cell(row, "providedModelName"),
    "model.parameters": cell(row, "modelParameters"),
    usage_details: usage,
    ...Object.fromEntries(Object.entries(metadata).map(([key, one]) => [`metadata.${key}`, one])),
  };
  return Object.fromEntries(
    Object.entries(members).map(([key, value]) => [`langfuse.observation.${key}`, value]),
  );
}

/**
 * A span of another instrumentation keeps its attributes in the metadata, but for the content and
 * the usage, which Langfuse may have moved into columns. Nothing if no dialect knows the span.
 */
function restored(span: SpanRecord, row: JsonObject, usage: JsonObject): JsonObject | undefined {
  const { dialect, found } = dialectOf(span);
  if (!dialect || found === "unknown") return undefined;
  const attributes = { ...span.attributes };
  // The API may cut a value in the metadata short, and never one in a column.
  const putBack = ([key]: readonly string[] = [], value: unknown) => {
    if (key) attributes[key] = value ?? attributes[key];
  };
  const { keys } = dialect;
  if (found === "tool") {
    putBack(
      keys.tool,
      first(attributes, keys.tool) ?? name(row.name)?.replace(/^execute_tool /, ""),
    );
    putBack(keys.arguments, row.input);
    putBack(keys.result, row.output);
  } else if (found === "model" || found === "inferred") {
    span.bodies = { request: row.input, response: row.output };
    if (first(attributes, dialect.usage.input) !== undefined) return attributes;
    const counts = countsOf(usage);
    // Attributes could not carry a doubt, so such counts are left out.
    if (counts.higher || (counts.unread === "extra" && !counts.total)) return attributes;
    for (const [part, amount] of Object.entries(counts)) {
      putBack(dialect.usage[part as keyof typeof dialect.usage], amount);
    }
  }
  return attributes;
}

const STATUS_BY_LEVEL: Record<string, number> = {
  DEBUG: STATUS_UNSET,
  DEFAULT: STATUS_UNSET,
  WARNING: STATUS_UNSET,
  ERROR: STATUS_ERROR,
};

/** Langfuse's observations, from its UI, its API or its export to blob storage. */
export const langfuseStore: TraceStore = {
  id: "langfuse",
  isRow: (row) =>
    /^(?:SPAN|GENERATION|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/.test(
      name(row.type) ?? "",
    ) && ["id", "traceId", "startTime"].every((key) => cell(row, key)),
  unwrap(row, take, holder) {
    const metadata = object(contentOf(row.metadata)?.value);
    const scope = membersOf(metadata, "scope");
    const usage = usageOf(row);
    const session = cell(row, "sessionId") ?? cell(object(holder.trace ?? holder), "sessionId");
    const startMs = fineTime(cell(row, "startTime"));
    const span = spanOf({
      traceId: asId(cell(row, "traceId")),
      spanId: asId(row.id),
      parentSpanId: asId(cell(row, "parentObservationId")),
      name: name(row.name),
      startMs,
      endMs: row.type === "EVENT" ? startMs : fineTime(cell(row, "endTime")),
      status: { code: STATUS_BY_LEVEL[`${row.level}`], message: name(cell(row, "statusMessage")) },
      attributes: membersOf(metadata, "attributes"),
      resource: membersOf(metadata, "resourceAttributes"),
      scope: name(scope.name),
      scopeVersion: name(scope.version),
      estimatedCost: costOf(row, usage),
    });
    const attributes = restored(span, row, usage) ?? {
      ...span.attributes,
      ...asSent(row, usage, metadata),
    };
    take({ ...span, attributes: { ...attributes, "langfuse.session.id": name(session) } }, row);
  },
};
