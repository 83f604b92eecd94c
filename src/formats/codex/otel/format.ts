import type { Builder } from "../../../builder/builder.ts";
import { asId, count, name, number, object, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { otlp } from "../../otlp/envelope.ts";
import { TOOLS } from "../tools.ts";
import { type ExportDetail, type ExportNote, eventDetail } from "./events.ts";
import { CODEX_EXPORTER, OTEL_SCHEME } from "./scheme.ts";
import { RELATED_THREADS, resolveThreads, UNPLACED } from "./threads.ts";

const ATTRIBUTES = words(`
  event.name event.kind event.timestamp conversation.id app.version provider_name model duration_ms
  prompt endpoint http.response.status_code error.message service_tier input_token_count
  output_token_count cached_token_count cache_write_token_count reasoning_token_count
  tool_token_count tool_name tool_namespace tool_result_seq call_id agent_name arguments output
  success decision source kind sender_thread_id receiver_thread_id attempt target thread.id
  codex.turn.token_usage.input_tokens thread_id approval_policy startup.phase
`);

/** A note is kept with its thread, and the start of a subagent with its parent too. */
function keep(note: Partial<ExportNote> & ExportDetail, out: Builder<ExportNote>) {
  if (note.thread === undefined || note.end === undefined) out.saw(UNPLACED.detail);
  else {
    const key = fingerprint(note);
    out.note(note.thread, key, note as ExportNote);
    if (note.kind === "task" && note.parent) out.note(note.parent, key, note as ExportNote);
  }
}

/** A reviewer is named after its own thread, and any other agent by its path. */
function roleOf(agent: string | undefined, thread: string | undefined): ExportNote["role"] {
  if (agent === undefined) return undefined;
  if (agent === thread) return "reviewer";
  return agent === "/root" ? "root" : "child";
}

function readEvent(record: JsonObject, out: Builder<ExportNote>): void {
  const attributes = object(record.attributes);
  const thread = asId(attributes.receiver_thread_id ?? attributes["conversation.id"]);
  const type = attributes["event.name"];
  const detail = eventDetail(attributes, out);
  if (detail === null) {
    if (thread !== undefined) out.session(thread).unknownRecord(type, attributes);
    else out.unknownType(type);
    if (!name(type)) out.saw(UNPLACED.detail);
  }
  // The list of models is fetched outside any thread.
  if (!detail || (detail.kind === "request" && detail.endpoint === "/models")) return;
  const observed = number(record.timeMs);
  const end = time(attributes["event.timestamp"]) ?? observed;
  const start = end && end - (count(attributes.duration_ms) ?? 0);
  keep(
    {
      ...detail,
      thread,
      time: detail.kind === "broken" || detail.kind === "hosted" ? end : start,
      end,
      observed,
      model: name(attributes.model),
      callId: asId(attributes.call_id),
      sequence: count(attributes.tool_result_seq),
      machine: name(object(record.resource)["host.name"]),
      trace: asId(record.traceId),
      role: roleOf(name(attributes.agent_name), thread),
    },
    out,
  );
}

function readSpan(span: JsonObject, out: Builder<ExportNote>): void {
  const attributes = object(span.attributes);
  const [start, end] = [number(span.startMs), number(span.endMs)];
  const machine = name(object(span.resource)["host.name"]);
  const of = (key: string) => ({ thread: name(attributes[key]), time: start, end, machine });
  const review = { kind: "review", trace: asId(span.traceId) } as const;
  const isReview = span.name === "session_task.review";
  if (span.name === "codex.compaction") keep({ kind: "compaction", ...of("conversation.id") }, out);
  else if (span.name === "guardian_review") keep({ ...review, ...of("thread_id") }, out);
  else if (span.name === "session_task.turn" || isReview) {
    const input = count(attributes["codex.turn.token_usage.input_tokens"]);
    keep({ kind: "turn", ...of("thread.id"), time: end, input, isReview }, out);
    if (isReview) keep({ ...review, ...of("thread.id") }, out);
  }
}

function recognises(record: JsonObject): boolean {
  const attributes = object(record.attributes);
  // A span's `target` is the Rust module that made it, and so is a log record's scope.
  const module = record.signal === "span" ? attributes.target : record.scope;
  return /^codex_/.test(String(module)) || /^codex\./.test(String(attributes["event.name"]));
}

/** Codex's own log events, with the few of its spans that add to them. */
export const codexOtel: Format<ExportNote> = {
  id: OTEL_SCHEME.id,
  title: OTEL_SCHEME.title,
  schemes: [OTEL_SCHEME],
  producers: [CODEX_EXPORTER],
  usualProducer: CODEX_EXPORTER.name,
  tools: TOOLS,
  envelope: otlp,
  stateless: true,
  kinds: ["attributes.event.name"],
  fields: [
    ...words("signal scope name traceId timeMs startMs endMs resource.host.name"),
    ...under("attributes", ATTRIBUTES),
  ],
  recognises,
  open: (out) => (record) => {
    if (record.signal === "span") readSpan(record, out);
    else readEvent(record, out);
  },
  related: RELATED_THREADS,
  resolve: resolveThreads,
};
