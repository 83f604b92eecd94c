import { asId, count, name, object, objects } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { words } from "../declare.ts";
import type { LogRecord, SpanRecord } from "./records.ts";
import type { Take } from "./requests.ts";
import { fineTime, hexId, severityNumber, statusCode } from "./wire-values.ts";

// The Python SDK's spans and log records, as its console exporters print them and as programs dump
// its objects: one at a time, or in a list under `spans`.

export const DUMP_FIELDS =
  words(`spans name context trace_id span_id parent parent_id parent_span_id start_time
    end_time status status_code trace_state dropped_attributes dropped_events events span_events resource scope
    instrumentation_scope timestamp observed_timestamp severity_number severity_text
    event_name body`);

export const DUMP_BULK = ["attributes", "spans[].attributes"];

/** Hex with or without `0x`, or an integer. */
const idOf = (id: unknown) => hexId(asId(id)?.replace(/^0x/, ""));

const idsOf = (span: JsonObject) => object(span.context ?? span);

/** The console exporter prints each entry as `{key=ot, value=th:8}`. */
const traceStateOf = (state: unknown) =>
  name(state)?.replace(/.*?\{key=(.+?), value=(.*?)\}/g, "$1=$2,");

/** Phoenix and MLflow borrow this shape, and keep the status elsewhere. */
const isSpan = (span: JsonObject) =>
  !("status_code" in span) &&
  "start_time" in span &&
  isObject(span.attributes) &&
  "trace_id" in idsOf(span) &&
  "span_id" in idsOf(span);

const isLog = (log: JsonObject) =>
  "severity_number" in log && "observed_timestamp" in log && "trace_id" in log && "body" in log;

const sourceOf = (item: JsonObject) => ({
  attributes: object(item.attributes),
  traceId: idOf(idsOf(item).trace_id),
  spanId: idOf(idsOf(item).span_id),
  resource: object(object(item.resource).attributes ?? item.resource),
  scope: name(object(item.scope ?? item.instrumentation_scope).name),
  scopeVersion: name(object(item.scope ?? item.instrumentation_scope).version),
});

function spanRecord(span: JsonObject): SpanRecord {
  const status = object(span.status);
  return {
    signal: "span",
    ...sourceOf(span),
    parentSpanId: idOf(span.parent_id ?? span.parent_span_id ?? object(span.parent).span_id),
    traceState: traceStateOf(idsOf(span).trace_state),
    name: name(span.name),
    startMs: fineTime(span.start_time),
    endMs: fineTime(span.end_time),
    status: {
      code: statusCode(status.status_code ?? status.code ?? name(span.status)),
      message: name(status.description ?? status.message),
    },
    events: objects(span.events ?? span.span_events).map((event) => ({
      name: name(event.name ?? event.event_name),
      timeMs: fineTime(event.timestamp),
      attributes: object(event.attributes),
    })),
    droppedAttributes: count(span.dropped_attributes) ?? 0,
    droppedEvents: count(span.dropped_events) ?? 0,
  };
}

const logRecord = (log: JsonObject): LogRecord => ({
  signal: "log",
  ...sourceOf(log),
  timeMs: fineTime(log.timestamp) ?? fineTime(log.observed_timestamp),
  severityNumber: severityNumber(log.severity_number),
  severityText: name(log.severity_text),
  eventName: name(log.event_name),
  body: log.body,
});

export const isDump = (container: JsonObject): boolean =>
  isSpan(container) || isLog(container) || objects(container.spans).some(isSpan);

export function unwrapDump(container: JsonObject, take: Take): void {
  if (isLog(container)) take(logRecord(container), container);
  for (const span of [container, ...objects(container.spans)]) {
    if (isSpan(span)) take(spanRecord(span), span);
  }
}
