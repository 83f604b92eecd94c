import { array, asId, name, object } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { STATUS_ERROR, STATUS_UNSET } from "../otlp/records.ts";
import { fineTime } from "../otlp/wire-values.ts";
import type { TraceStore } from "./cells.ts";
import { spanOf } from "./cells.ts";

/** The names under which an agent lists the tools that OpenAI runs. Their calls have no spans. */
const HOSTED =
  /^(?:web_search(?:_preview)?|file_search|code_interpreter|image_generation|hosted_mcp)$/;

const prefixed = (data: JsonObject) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [`openai_agents.${key}`, value]));

/** The traces and spans of the OpenAI Agents SDK, as it hands them to an exporter. */
export const agentsSdkStore: TraceStore = {
  id: "agents-sdk",
  isRow: (row) =>
    (row.object === "trace.span" && isObject(row.span_data)) ||
    (row.object === "trace" && "workflow_name" in row),
  unwrap(row, take) {
    const traceId = asId(row.trace_id ?? row.id);
    const spanId = asId(row.id);
    if (row.object === "trace") {
      take(spanOf({ traceId, spanId, attributes: { "session.id": row.group_id } }), row);
      return;
    }
    const { data, ...members } = object(row.span_data);
    // The spans of a run and of each of its steps travel as custom ones.
    const { sdk_span_type: type = members.type, usage = members.usage } = object(data);
    const error = object(row.error);
    const record = spanOf({
      traceId,
      spanId,
      parentSpanId: asId(row.parent_id) ?? traceId,
      name: name(members.name ?? type),
      startMs: fineTime(row.started_at),
      endMs: fineTime(row.ended_at),
      status: row.error
        ? { code: STATUS_ERROR, message: name(error.message) }
        : { code: "error" in row ? STATUS_UNSET : undefined },
      attributes: prefixed({ ...members, type, usage }),
    });
    take(record, row);
    const hosted = array(members.tools).find((tool) => HOSTED.test(name(tool) ?? ""));
    if (!hosted) return;
    const attributes = prefixed({ type: "hosted_tool", tool_name: hosted });
    take({ ...record, spanId: `${spanId} hosted`, parentSpanId: spanId, attributes }, row);
  },
};
