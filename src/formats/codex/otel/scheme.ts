import type { Producer, Scheme } from "../../../model/scheme.ts";
import { inFields, inFieldsAfter, never } from "../../declare.ts";

const at = inFieldsAfter("attributes.");

const setting = (line: string) => `Set ${line} under [otel] in ~/.codex/config.toml.`;

export const FIXES = {
  logs: `${setting("`exporter`")} Audit what it sends from the start of the thread.`,
  traces: setting("`trace_exporter` as well"),
  length: setting("a larger `tool_result.max_bytes`"),
  rollout: "Audit the thread's rollout in ~/.codex/sessions together with its export.",
};

const IN_ROLLOUT = never(FIXES.rollout);

export const OTEL_SCHEME: Scheme = {
  id: "codex-otel",
  title: "Codex OpenTelemetry export",
  evidence: {
    prompt: at("prompt"),
    "model-input": IN_ROLLOUT,
    "model-output": IN_ROLLOUT,
    "model-name": at("model"),
    "tool-name": at("tool_name"),
    "tool-arguments": at("arguments"),
    "tool-result": at("output"),
    "tool-status": at("success"),
    "exit-code": at("output"),
    "end-reason": IN_ROLLOUT,
    "approval-decision": at("decision", "source"),
    "event-order": at("event.timestamp"),
    timestamps: at("event.timestamp", "duration_ms"),
    "turn-boundaries": at("event.name"),
    "capture-boundaries": at("tool_result_seq"),
    "request-attempts": at("http.response.status_code", "error.message"),
    "compaction-markers": inFields("name"),
    "shutdown-marker": never("Keep Codex's exit status: its export has no last event."),
    "session-id": at("conversation.id"),
    "call-result-link": at("call_id"),
    "invocation-link": at("event.name"),
    "turn-link": at("event.name"),
    "input-tokens": at("input_token_count"),
    "output-tokens": at("output_token_count"),
    "side-call-tokens": at("input_token_count"),
    "cache-tokens": at("cached_token_count"),
    "reasoning-tokens": at("reasoning_token_count"),
    cost: never("Codex logs no prices: cost follows from tokens and a price list."),
    "context-window": IN_ROLLOUT,
    "parent-link": at("sender_thread_id", "receiver_thread_id"),
    "spawn-link": at("output", "receiver_thread_id"),
    "child-sessions": at("conversation.id"),
    "edit-markers": at("tool_name"),
    "edit-paths": at("arguments"),
    "edit-diffs": at("arguments"),
    "command-effects": never(
      "Codex records only patches. `git diff` shows what its commands changed.",
    ),
  },
  blindSpots: [
    "Export is batched, so a process that is killed, or that exits on an error, loses its last events.",
    "A hosted tool's call shows only in the events of its progress, which the Responses API streams over HTTP. Over a WebSocket, counts of calls are lower bounds.",
    "Only a span names the thread that a reviewer worked for. Without traces, the figures of each thread that it may have been are lower bounds.",
    "A fork has no link to the thread that it came from.",
  ],
};

export const CODEX_EXPORTER: Producer = {
  name: "Codex",
  switches: {
    prompt: setting("`log_user_prompt = true`"),
    "compaction-markers": FIXES.traces,
  },
};
