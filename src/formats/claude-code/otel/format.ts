import type { Builder } from "../../../builder/builder.ts";
import { asId, count, name, number, object } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { otlp } from "../../otlp/envelope.ts";
import { isSampled, SAMPLING_KEYS } from "../../otlp/read/sampling.ts";
import { PRODUCERS } from "../producer.ts";
import { TOOLS } from "../tools.ts";
import { detailOf } from "./records.ts";
import { EVENT_NUMBERS, resolveSignals } from "./resolve.ts";
import { SCHEME } from "./scheme.ts";
import { type ClaudeSignal, NAMED_SESSION, NO_SESSION } from "./signals.ts";

const PREFIX = "claude_code.";

const ATTRIBUTES = words(`
  session.id user.id agent_id parent_agent_id agent.name agent_type prompt.id event.name event.sequence
  duration_ms success request_id request_body_id request_status query_source query_source_safe
  model context_window_size attempt status_code stop_reason cost_usd input_tokens output_tokens
  cache_read_tokens cache_creation_tokens cache_creation_1h_tokens
  gen_ai.usage.reasoning.output_tokens tool_use_id tool_name tool_input tool_input_size_bytes
  tool_result_size_bytes file_path error_type error_class decision source trigger post_tokens
  prompt user_prompt response body speed canonical_model ttft_ms first_content_ms
  server_fallback_hop
`);

/** A span's name and an event's body are its type, after the product's name. */
function typeOf(record: JsonObject): string | undefined {
  const label = name(record.signal === "span" ? record.name : record.body);
  return label?.startsWith(PREFIX) ? label.slice(PREFIX.length) : undefined;
}

function read(record: JsonObject, out: Builder<ClaudeSignal>): void {
  const attributes = object(record.attributes);
  const isSpan = record.signal === "span";
  const type = typeOf(record) ?? name(attributes["event.name"]) ?? "";
  const stamp = number(isSpan ? record.startMs : record.timeMs);
  const session = asId(attributes["session.id"]) ?? NO_SESSION;
  const detail = detailOf(type, record, out);
  if (!detail) out.session(session).unknownRecord(type, record, PREFIX);
  const signal: ClaudeSignal = {
    session,
    source: isSpan ? "span" : "event",
    version: name(object(record.resource)["service.version"]),
    machine: asId(attributes["user.id"]),
    agent: asId(attributes.agent_id),
    parentAgent: asId(attributes.parent_agent_id),
    prompt: asId(attributes["prompt.id"]),
    sequence: count(attributes["event.sequence"]),
    span: asId(record.spanId),
    parentSpan: asId(record.parentSpanId),
    stamp,
    sampled: (isSpan && isSampled(record)) || undefined,
    ...(detail ?? { kind: "other" }),
  };
  if (session !== NO_SESSION) out.saw(NAMED_SESSION);
  out.note(session, fingerprint(signal), signal);
}

/** Claude Code's own log events and spans, together or either alone. */
export const claudeCodeOtel: Format<ClaudeSignal> = {
  id: SCHEME.id,
  title: SCHEME.title,
  schemes: [SCHEME],
  ...PRODUCERS,
  tools: TOOLS,
  envelope: otlp,
  stateless: true,
  kinds: ["name", "attributes.event.name"],
  fields: [
    ...words(`
      signal scope name body spanId parentSpanId traceState timeMs startMs endMs status.code events[].name
      events[].attributes resource.service.version
    `),
    ...under("attributes", ATTRIBUTES),
    ...under("attributes", SAMPLING_KEYS),
  ],
  recognises: (record) =>
    typeOf(record) !== undefined ||
    (name(record.scope)?.startsWith("com.anthropic.claude_code") ?? false),
  open: (out) => (record) => read(record, out),
  related: EVENT_NUMBERS,
  resolve: resolveSignals,
};
