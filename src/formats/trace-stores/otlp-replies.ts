import { object } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { isRequest, unwrapRequest } from "../otlp/requests.ts";
import type { TraceStore } from "./cells.ts";

/** OTLP keeps the names of attributes in values, so every key is one of its own. */
function inCamelCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inCamelCase);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
      inCamelCase(member),
    ]),
  );
}

/** A span without its request, as in CloudWatch, has its resource and its scope in it or just above. */
const requestOf = (span: JsonObject, { scope }: JsonObject) => ({
  resourceSpans: [
    { resource: span.resource, scopeSpans: [{ scope: span.scope ?? scope, spans: [span] }] },
  ],
});

/** OTLP as the stores' APIs return it: Jaeger's under `result`, Phoenix's and MLflow's in snake case. */
export const otlpReplyStore: TraceStore = {
  id: "otlp",
  isRow: (row) =>
    isRequest(row) ||
    Array.isArray(row.resource_spans) ||
    ("startTimeUnixNano" in row && "spanId" in row) ||
    ("start_time_unix_nano" in row && "span_id" in row && !isObject(row.attributes)),
  unwrap(row, take, holder) {
    const given = isRequest(row) || "spanId" in row ? row : object(inCamelCase(row));
    const request = "spanId" in given ? requestOf(given, holder) : given;
    unwrapRequest(request, (record) => take(record, row));
  },
};
