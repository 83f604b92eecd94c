import type { Scheme } from "../../../model/scheme.ts";
import { never } from "../../declare.ts";

export const FIXES = {
  logs: "Export the log events too: OTEL_LOGS_EXPORTER=otlp.",
  traces: "Export traces too: OTEL_TRACES_EXPORTER=otlp and CLAUDE_CODE_ENHANCED_TELEMETRY_BETA=1.",
  bodies:
    "Set OTEL_LOG_RAW_API_BODIES=1, which exports every request and response, secrets included.",
  details: "Set OTEL_LOG_TOOL_DETAILS=1, and export the log events.",
  content:
    "Set OTEL_LOG_TOOL_CONTENT=1, and export traces. Errors and subagents' reports need OTEL_LOG_RAW_API_BODIES=1.",
};

const at = (...keys: string[]) => ({ fields: keys.map((key) => `attributes.${key}`) });
const IN_TRANSCRIPT = never("Audit the session's transcript together with its export.");

export const SCHEME: Scheme = {
  id: "claude-code-otel",
  title: "Claude Code OpenTelemetry export",
  evidence: {
    prompt: { ...at("prompt", "user_prompt"), fix: "Set OTEL_LOG_USER_PROMPTS=1." },
    "model-input": { ...at("body"), fix: FIXES.bodies },
    "model-output": {
      ...at("response", "body"),
      fix: `Set OTEL_LOG_ASSISTANT_RESPONSES=1. Responses that only call tools need OTEL_LOG_RAW_API_BODIES=1.`,
    },
    "model-name": at("model"),
    "tool-name": at("tool_name"),
    "tool-arguments": { ...at("tool_input"), fix: FIXES.details },
    "tool-result": { fields: ["events[].attributes"], fix: FIXES.content },
    "tool-status": at("success"),
    "exit-code": IN_TRANSCRIPT,
    "end-reason": { ...at("stop_reason"), fix: FIXES.traces },
    "approval-decision": at("decision", "source"),
    "event-order": { fields: ["timeMs", "startMs", "attributes.event.sequence"] },
    timestamps: { fields: ["timeMs", "startMs", "endMs", "attributes.duration_ms"] },
    "turn-boundaries": { fields: ["attributes.prompt.id", "spanId"] },
    "capture-boundaries": { fields: ["attributes.event.sequence", "parentSpanId"] },
    "request-attempts": { fields: ["events[].name", "attributes.attempt"], fix: FIXES.traces },
    "compaction-markers": { ...at("event.name"), fix: FIXES.logs },
    "session-id": at("session.id"),
    "call-result-link": at("tool_use_id"),
    "invocation-link": { ...at("request_id"), fix: FIXES.logs },
    "turn-link": { fields: ["attributes.prompt.id", "parentSpanId"] },
    "input-tokens": at("input_tokens"),
    "output-tokens": at("output_tokens"),
    "side-call-tokens": at("query_source", "query_source_safe"),
    "cache-tokens": at("cache_read_tokens", "cache_creation_tokens"),
    "reasoning-tokens": { ...at("gen_ai.usage.reasoning.output_tokens"), fix: FIXES.traces },
    cost: at("cost_usd"),
    "context-window": { ...at("context_window_size"), fix: FIXES.logs },
    "parent-link": at("agent_id", "parent_agent_id"),
    "spawn-link": { fields: ["parentSpanId"], fix: FIXES.traces },
    "child-sessions": at("agent_id"),
    "edit-markers": at("tool_name"),
    "edit-paths": { ...at("tool_input", "file_path"), fix: FIXES.details },
    "edit-diffs": { fields: ["events[].attributes"], fix: FIXES.content },
  },
  blindSpots: [
    "A call that is refused before it runs (bad arguments, an unknown tool, an edit whose text is not found) shows only in the raw API bodies. Without them, counts of calls are lower bounds.",
    "A request that fails for good does not show all its tries, so retries are then a lower bound. A retry has no status.",
    "A stream that breaks off, and an attempt that a model declined, have no true token counts, so totals are then lower bounds. Export the log events: spans alone may not show either.",
    "Export is batched, so a process that is killed loses its last records and its open spans.",
    "The advisor's tokens show only as a cost above the list price, and counts are then lower bounds. With spans alone, or with your own price for the model, only OTEL_LOG_RAW_API_BODIES=1 shows them.",
    "A fork has no link to the session that it came from.",
    "Costs are Claude Code's own estimate. One that differs from the list price is unknown, and its guess for a model that it does not know is not used.",
  ],
};
