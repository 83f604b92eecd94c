import type { Builder } from "../../../builder/builder.ts";
import { array, asId, name, number, object } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../../input/json.ts";
import { DETAILS_EVENT, EVENT_BODY, messageOfEvent } from "../dialects/genai-events.ts";
import { holdsResult, type OtlpNote, type SpanNote } from "../notes.ts";
import { producerOf } from "../producers.ts";
import type { LogRecord, OtlpRecord, PageRecord, SpanRecord } from "../records.ts";
import { readMessage } from "./message.ts";
import { readSpan } from "./span.ts";
import { couldBe } from "./unread.ts";

/** The group of the records that name no trace. */
export const NO_TRACE = "";

/** Seen, once a tool span names its trace. */
export const TRACED_TOOL = "traced tool";

/** Seen, once a span has usage that no span inside it may have. */
export const TOTALS_ONLY = "totals only";

/** Seen, once an instrumentation has counted more cached tokens than input. */
export const cacheApartIn = ({ instrumentation }: SpanNote): string =>
  `cache apart in ${instrumentation}`;

/** Seen, each before the name of a page of an export. */
export const HAS_PAGE = "has page ";
export const NEEDS_PAGE = "needs page ";

function notePage({ page, others }: PageRecord, out: Builder<OtlpNote>): void {
  if (page) out.saw(`${HAS_PAGE}${page}`);
  for (const other of array(others)) out.saw(`${NEEDS_PAGE}${other}`);
}

/** Stands for the id of a record that has none, so that a second copy is still the same record. */
const madeUpId = (record: JsonObject) => `~${fingerprint(record).toString(16)}`;

/** Read as a span under the one that it names, it completes that span or stands in for it. */
const detailsAsSpan = (log: LogRecord): SpanRecord => ({
  signal: "span",
  traceId: log.traceId ?? madeUpId(log),
  spanId: madeUpId(log),
  parentSpanId: log.spanId,
  startMs: log.timeMs,
  status: {},
  attributes: { "gen_ai.operation.name": "chat", ...log.attributes },
  events: [],
  droppedAttributes: 0,
  resource: log.resource,
  scope: log.scope,
  scopeVersion: log.scopeVersion,
});

const eventOf = (log: LogRecord) => name(log.eventName) ?? name(log.attributes["event.name"]);

/** A log record that is not understood matters only if it has usage or names a call. */
function noteUnread(log: LogRecord, out: Builder<OtlpNote>): void {
  const event = eventOf(log);
  if (producerOf(log)?.echoes?.test(event ?? "")) return;
  const label = out.unknownType(event ?? "record", event ? "log event " : "log ");
  const mayBe = couldBe(log.attributes);
  if (!mayBe) return;
  const parent = asId(log.spanId);
  const id = `${label} ${mayBe} ${parent}`;
  const note = { id, parent, top: true, producer: name(log.scope), unread: { label, mayBe } };
  out.note(asId(log.traceId) ?? NO_TRACE, id, { role: "other", ...note });
}

function noteMessage(log: LogRecord, out: Builder<OtlpNote>): void {
  const event = eventOf(log);
  const said = messageOfEvent(event, log.body ?? log.attributes[EVENT_BODY]);
  const span = asId(log.spanId);
  if (!said || !span) {
    noteUnread(log, out);
    return;
  }
  const time = number(log.timeMs);
  out.tools = undefined;
  out.note(asId(log.traceId) ?? NO_TRACE, `${span}@${time}:${fingerprint(said.message)}`, {
    role: "message",
    span,
    time,
    side: said.side,
    message: readMessage(said.message, out),
  });
}

/** Leaves a note of each span, and of each log record that the GenAI conventions define. */
export function openSpanReader(out: Builder<OtlpNote>) {
  // This only spares work, so threads may still share a file: the rows are the same without it.
  let traceWithResults: string | undefined;

  const noteSpan = (span: SpanRecord, isEvent?: true) => {
    const trace = asId(span.traceId) ?? NO_TRACE;
    const id = asId(span.spanId) ?? madeUpId(span);
    const note = readSpan(span, id, out, trace === traceWithResults);
    note.isEvent = isEvent;
    if (note.tool && trace !== NO_TRACE) out.saw(TRACED_TOOL);
    if (note.agent?.usage.cost || note.model?.sumsLoop) out.saw(TOTALS_ONLY);
    const { input, cacheRead } = note.model?.usage ?? {};
    if (typeof input === "number" && input > 0 && (number(cacheRead) ?? 0) > input)
      out.saw(cacheApartIn(note));
    if (holdsResult(note)) traceWithResults = trace;
    // With its start in the key, a different span that has the same id comes to light.
    // Some exporters write a span when it starts, and again when it ends.
    out.note(trace, `${id}@${note.start}${note.end === undefined ? " open" : ""}`, note);
  };

  return (given: JsonObject): void => {
    const whole = isObject(given.attributes) ? given : { ...given, attributes: object(undefined) };
    const record = whole as OtlpRecord;
    if (record.signal === "page") notePage(record, out);
    else if (record.signal !== "log") noteSpan(record);
    else if (eventOf(record) === DETAILS_EVENT) noteSpan(detailsAsSpan(record), true);
    else noteMessage(record, out);
  };
}
