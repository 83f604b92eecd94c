import type { JsonObject } from "../../input/json.ts";

// What the OTLP envelope hands to a format, whichever way the telemetry was saved. Ids are
// lower-case hex, times are fractional milliseconds since 1970, and attributes are plain JSON
// values under flat keys. A long string in the attributes of a span, an event or a log record may
// come as a `Text`. `--without` may remove any member, so readers check what they take.

type SpanEvent = {
  name?: string;
  timeMs?: number;
  attributes: JsonObject;
};

export const STATUS_UNSET = 0;
export const STATUS_OK = 1;
export const STATUS_ERROR = 2;

export type SpanRecord = {
  signal: "span";
  traceId?: string;
  spanId?: string;
  parentSpanId?: string;
  name?: string;
  startMs?: number;
  endMs?: number;
  status: { code?: number; message?: string };
  attributes: JsonObject;
  events: SpanEvent[];
  droppedAttributes: number;
  /** The resource's attributes. The records of one resource share this object. */
  resource: JsonObject;
  /** The name of the instrumentation scope. */
  scope?: string;
};

export type LogRecord = {
  signal: "log";
  /** When it happened or, failing that, when it was observed. */
  timeMs?: number;
  severityNumber?: number;
  severityText?: string;
  eventName?: string;
  body?: unknown;
  attributes: JsonObject;
  traceId?: string;
  spanId?: string;
  resource: JsonObject;
  scope?: string;
};

export type OtlpRecord = SpanRecord | LogRecord;
