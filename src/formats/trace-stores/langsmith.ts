import { asId, name, number, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { type SpanRecord, STATUS_ERROR, STATUS_UNSET } from "../otlp/records.ts";
import type { Take } from "../otlp/requests.ts";
import { fineTime } from "../otlp/wire-values.ts";
import type { TraceStore } from "./cells.ts";
import { listIn, objectIn, objectsIn, spanOf, structure } from "./cells.ts";

function statusOf(run: JsonObject): SpanRecord["status"] {
  const message = name(run.error);
  const status = name(run.status)?.toLowerCase();
  if (message || status === "error") return { code: STATUS_ERROR, message };
  const isHealthy = status
    ? status === "success" || status === "pending"
    : "error" in run || run.outputs;
  return isHealthy ? { code: STATUS_UNSET } : {};
}

const detailsIn = (cell: unknown) => objectIn(cell).raw ?? objectIn(cell);

/** LangSmith's counts in the shape of LangChain's. They are zeros where it has none. */
function usageOf(run: JsonObject): JsonObject | undefined {
  const counts = object(run.token_usage ?? run);
  if (!number(counts.total_tokens)) return undefined;
  return {
    input_tokens: counts.prompt_tokens,
    output_tokens: counts.completion_tokens,
    total_tokens: counts.total_tokens,
    input_token_details: detailsIn(run.prompt_token_details),
    output_token_details: detailsIn(run.completion_token_details),
  };
}

/**
 * The command-line client says `run_id`, `custom_metadata`, `token_usage` and `costs`. The second
 * API lists a run's ancestors, writes names in capitals, and puts details under `raw`.
 */
function unwrap(run: JsonObject, take: Take): void {
  const extra = objectIn(run.extra);
  const metadata = objectIn(extra.metadata ?? run.metadata ?? run.custom_metadata);
  const spanId = asId(run.id ?? run.run_id);
  const record = spanOf({
    traceId: asId(run.trace_id),
    spanId,
    parentSpanId: asId(run.parent_run_id ?? listIn(run.parent_run_ids).at(-1)),
    name: name(run.name),
    startMs: fineTime(run.start_time),
    endMs: fineTime(run.end_time),
    status: statusOf(run),
    attributes: {
      "langsmith.run_type": name(run.run_type)?.toLowerCase(),
      "langsmith.inputs": structure(run.inputs),
      "langsmith.outputs": structure(run.outputs),
      "langsmith.usage": usageOf(run),
      "langsmith.metadata": metadata,
      "langsmith.invocation_params": extra.invocation_params,
      "langsmith.library": object(extra.runtime).library,
      "langsmith.call": extra.tool_call_id,
      // A run's own `session_id` is its project.
      "session.id":
        run.thread_id ?? metadata.thread_id ?? metadata.session_id ?? metadata.conversation_id,
    },
    estimatedCost: number(object(run.costs ?? run).total_cost),
  });
  take(record, run);
  for (const child of objectsIn(run.child_runs)) unwrap(child, take);
}

/** LangSmith's runs, from its API, its SDKs, its command-line client or its bulk export. */
export const langSmithStore: TraceStore = {
  id: "langsmith",
  isRow: (row) => "run_type" in row && "trace_id" in row && "start_time" in row,
  unwrap,
};
