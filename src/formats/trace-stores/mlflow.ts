import { asId, name, number, object, objects } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { TRACE_USAGE } from "../otlp/dialects/mlflow.ts";
import { contentOf, parsed } from "../otlp/read/content.ts";
import { fineTime, hexId } from "../otlp/wire-values.ts";
import type { TraceStore } from "./cells.ts";
import { objectIn, spanOf, statusIn } from "./cells.ts";

const TRACE_ID = "mlflow.traceRequestId";

const isSpan = (row: JsonObject) => TRACE_ID in object(row.attributes);

/** The data frame of `search_traces` has each whole trace as JSON in one column. */
const holdsTrace = (row: JsonObject) => textOf(row.trace)?.head(8) === '{"info":';

const idOf = (id: unknown) => hexId(asId(id)?.replace(/^0x/, ""));

/** MLflow writes every attribute as JSON, so a plain text comes in quotes. */
const unquoted = (value: unknown) =>
  textOf(value)?.head(1) === '"' ? contentOf(value)?.value : value;

/** Release 2 wrote `context`, `parent_id` and `status_code`. */
function spanRecord(span: JsonObject, metadata: JsonObject) {
  const ids = object(span.context ?? span);
  const status = object(span.status);
  const given = Object.entries(object(span.attributes));
  const attributes = Object.fromEntries(given.map(([key, value]) => [key, unquoted(value)]));
  const parentSpanId = idOf(span.parent_span_id ?? span.parent_id);
  return spanOf({
    traceId: idOf(ids.trace_id),
    spanId: idOf(ids.span_id),
    parentSpanId,
    name: name(span.name),
    startMs: fineTime(span.start_time_unix_nano ?? span.start_time),
    endMs: fineTime(span.end_time_unix_nano ?? span.end_time),
    status: statusIn(status.code ?? span.status_code, status.message ?? span.status_message),
    attributes: {
      "session.id": metadata["mlflow.trace.session"],
      [TRACE_USAGE]: parentSpanId ? undefined : metadata[TRACE_USAGE],
      ...attributes,
    },
    events: objects(span.events).map((event) => ({
      name: name(event.name),
      attributes: object(event.attributes),
    })),
    estimatedCost: number(parsed(attributes["mlflow.llm.cost"]).total_cost),
  });
}

const spansOf = (row: JsonObject) => (isSpan(row) ? [row] : objects(object(row.data).spans));

/** MLflow's traces, or their spans alone. */
export const mlflowStore: TraceStore = {
  id: "mlflow",
  isRow: (row) => holdsTrace(row) || spansOf(row).some(isSpan),
  unwrap(row, take) {
    const trace = holdsTrace(row) ? objectIn(row.trace) : row;
    const info = object(trace.info);
    const metadata = object(info.trace_metadata ?? info.request_metadata);
    for (const span of spansOf(trace)) take(spanRecord(span, metadata), trace === row ? span : row);
  },
};
