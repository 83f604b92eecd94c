import { fingerprint } from "../../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../../input/json.ts";
import type { Output, ReadOptions } from "../../format.ts";
import { name, number, object } from "../../values.ts";
import { DETAILS_EVENT, EVENT_BODY, messageOfEvent } from "../dialects/genai-events.ts";
import type { OtlpNote } from "../notes.ts";
import { type LogRecord, type SpanRecord, STATUS_UNSET } from "../records.ts";
import { readMessage } from "./message.ts";
import { readSpan } from "./span.ts";

/** The group of the records that name no trace. */
export const NO_TRACE = "";

/** Stands for the id of a record that has none, so that a second copy is still the same record. */
const madeUpId = (record: JsonObject) => `~${fingerprint(record).toString(16)}`;

function noteSpan(span: SpanRecord, out: Output<OtlpNote>, options: ReadOptions): void {
  const note = readSpan(span, name(span.spanId) ?? madeUpId(span), out, options);
  // With its start in the key, a different span that has the same id comes to light.
  out.note(name(span.traceId) ?? NO_TRACE, `${note.id}@${note.start}`, note);
}

/** Read as a span under the one that it names, it completes that span or stands in for it. */
const detailsAsSpan = (log: LogRecord): SpanRecord => ({
  signal: "span",
  traceId: log.traceId ?? madeUpId(log),
  spanId: madeUpId(log),
  parentSpanId: log.spanId,
  startMs: log.timeMs,
  status: { code: STATUS_UNSET },
  attributes: log.attributes,
  events: [],
  droppedAttributes: 0,
  resource: log.resource,
});

function noteLog(log: LogRecord, out: Output<OtlpNote>, options: ReadOptions): void {
  const { attributes } = log;
  const event = name(log.eventName) ?? name(attributes["event.name"]);
  if (event === DETAILS_EVENT) {
    noteSpan(detailsAsSpan(log), out, options);
    return;
  }
  const said = messageOfEvent(event, log.body ?? attributes[EVENT_BODY]);
  const span = name(log.spanId);
  if (!said || !span) {
    out.unknownType(event ? `log event ${event}` : "log record");
    return;
  }
  const time = number(log.timeMs);
  out.note(name(log.traceId) ?? NO_TRACE, `${span}@${time}:${fingerprint(said.message)}`, {
    role: "message",
    span,
    time,
    side: said.side,
    message: readMessage(said.message, options),
  });
}

/** Leaves a note of each span, and of each log record that the GenAI conventions define. */
export function openReader(out: Output<OtlpNote>, options: ReadOptions) {
  return (given: JsonObject): void => {
    const record = isObject(given.attributes) ? given : { ...given, attributes: object(undefined) };
    if (record.signal === "log") noteLog(record as LogRecord, out, options);
    else noteSpan(record as SpanRecord, out, options);
  };
}
