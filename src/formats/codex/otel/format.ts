import type { Builder } from "../../../builder/builder.ts";
import { count, name, number, object, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { groupBy } from "../../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../../model/facts.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { otlp } from "../../otlp/envelope.ts";
import { ProcessNumbers } from "../../processes.ts";
import { TOOLS } from "../tools.ts";
import { type ExportDetail, type ExportNote, eventDetail } from "./events.ts";
import { CODEX_EXPORTER, FIXES, OTEL_SCHEME } from "./scheme.ts";
import { linkReviewers, resolveThread } from "./threads.ts";

const ATTRIBUTES = words(`
  event.name event.kind event.timestamp conversation.id app.version provider_name model duration_ms
  prompt endpoint http.response.status_code error.message service_tier input_token_count
  output_token_count cached_token_count cache_write_token_count reasoning_token_count
  tool_token_count tool_name tool_namespace tool_result_seq call_id agent_name arguments output
  success decision source kind sender_thread_id receiver_thread_id attempt target thread.id
  codex.turn.token_usage.input_tokens
`);

const UNPLACED: LossFacts = {
  cause: "absent",
  detail: "an event has no name, no thread or no time",
  tables: LOSABLE_TABLES,
};

const UNLINKED_CHILD: LossFacts = {
  cause: "blind-spot",
  evidence: "parent-link",
  detail: "a reviewer ran, and the export does not say for which thread",
  fix: FIXES.rollout,
  tables: ["sessions"],
};

/** How the name of a trace's group of notes begins. Every other group is a thread's. */
const TRACE = "trace ";

/** What the reader `saw`, each followed by the id of its trace. */
const REVIEW = "a review in ";
const REVIEWER = "a reviewer in ";

/** A note is kept with its thread, and with the other thread or the trace that it may be linked to. */
function keep(note: Partial<ExportNote> & ExportDetail, out: Builder<ExportNote>, link?: string) {
  if (note.thread === undefined || note.end === undefined) out.saw(UNPLACED.detail);
  else {
    const key = fingerprint(note);
    for (const group of link ? [note.thread, link] : [note.thread]) {
      out.note(group, key, note as ExportNote);
    }
  }
}

/** A reviewer is named after its own thread, and only a review's span says whose it is. */
function lossesIn(seen: ReadonlySet<string>): LossFacts[] {
  const isUnlinked = (sign: string) =>
    sign.startsWith(REVIEWER) && !seen.has(REVIEW + sign.slice(REVIEWER.length));
  return [
    ...(seen.has(UNPLACED.detail) ? [UNPLACED] : []),
    ...([...seen].some(isUnlinked) ? [UNLINKED_CHILD] : []),
  ];
}

function readEvent(record: JsonObject, out: Builder<ExportNote>): void {
  const attributes = object(record.attributes);
  const thread = name(attributes.receiver_thread_id ?? attributes["conversation.id"]);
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
  const agent = name(attributes.agent_name);
  const trace = name(record.traceId);
  if (agent !== undefined && agent === thread) out.saw(REVIEWER + trace);
  const parent = detail.kind === "task" ? detail.parent : undefined;
  keep(
    {
      ...detail,
      thread,
      time: detail.kind === "broken" || detail.kind === "hosted" ? end : start,
      end,
      observed,
      model: name(attributes.model),
      callId: name(attributes.call_id),
      sequence: count(attributes.tool_result_seq),
      machine: name(object(record.resource)["host.name"]),
      isSubagent: agent !== undefined && agent !== "/root",
    },
    out,
    detail.kind === "start" ? trace && TRACE + trace : parent,
  );
}

function readSpan(span: JsonObject, out: Builder<ExportNote>): void {
  const attributes = object(span.attributes);
  const [start, end] = [number(span.startMs), number(span.endMs)];
  if (span.name === "codex.compaction") {
    keep(
      { kind: "compaction", thread: name(attributes["conversation.id"]), time: start, end },
      out,
    );
  } else if (span.name === "session_task.turn" || span.name === "session_task.review") {
    const input = count(attributes["codex.turn.token_usage.input_tokens"]);
    const isReview = span.name === "session_task.review";
    const thread = name(attributes["thread.id"]);
    const trace = isReview ? name(span.traceId) : undefined;
    if (trace) out.saw(REVIEW + trace);
    const turn = { kind: "turn", thread, since: start, time: end, end, input, isReview } as const;
    keep(turn, out, trace && TRACE + trace);
  }
}

function recognises(record: JsonObject): boolean {
  const attributes = object(record.attributes);
  // A span's `target` is the Rust module that made it, and so is a log record's scope.
  const module = record.signal === "span" ? attributes.target : record.scope;
  return /^codex_/.test(String(module)) || /^codex\./.test(String(attributes["event.name"]));
}

/** One process numbers the results of all its threads. */
const RESULT_NUMBERS = new ProcessNumbers<ExportNote>(
  1,
  ({ sequence: number, end: time, machine }) => (number ? { number, time, machine } : undefined),
);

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
  related: RESULT_NUMBERS,
  resolve(notes, out, group, seen) {
    if (group.startsWith(TRACE)) return linkReviewers(notes, out);
    const threads = groupBy(notes, (note) => note.group ?? group);
    for (const [id, own] of threads) resolveThread(id, own, lossesIn(seen), out);
    RESULT_NUMBERS.number(threads, out, ({ thread }) => thread);
  },
};
