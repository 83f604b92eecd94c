import { under, words } from "../declare.ts";

/** A response item is a `payload`, or in the oldest files the record itself. */
const RESPONSE_ITEM = ["type", "id", "role", "call_id", "name", "namespace", "status", "action"];
const RESPONSE_ITEM_BULK = [
  "arguments",
  "input",
  "output",
  "output[].text",
  "content[].text",
  "content[].encrypted_content",
  "summary[].text",
];

/** A tool's report is an `item`, or in older files an event of its own. */
const REPORT = [
  "source",
  "command",
  "cwd",
  "exit_code",
  "success",
  "kind",
  "agent_thread_id",
  "receiver_thread_ids",
  "server",
  "tool",
  "invocation.server",
  "invocation.tool",
  "result.isError",
  "result.Ok.isError",
  "result.Err",
  "changes.*.move_path",
  "review_output.overall_correctness",
];
const REPORT_BULK = [
  "aggregated_output",
  "stdout",
  "stderr",
  "changes.*.unified_diff",
  "changes.*.content",
];

const SESSION = [
  "timestamp",
  "cli_version",
  "model_provider",
  "parent_thread_id",
  "forked_from_id",
  "forked_from_ordinal_exclusive",
  "history_base.end_ordinal_exclusive",
  "subagent_history_start_ordinal",
  "history_base.thread_id",
];

const TURN = ["turn_id", "model", "model_context_window", "reason", "error.codex_error_info"];

const USAGE = [
  "response_id",
  "compaction_response_id",
  "guardian.model",
  "usage",
  "thread_token_usage",
  "info.last_token_usage",
  "info.total_token_usage",
  "info.model_context_window",
];

export const FIELDS = [
  ...words("timestamp ordinal record_type metadata.inherited_user_message"),
  ...RESPONSE_ITEM,
  ...under("payload", [...RESPONSE_ITEM, ...REPORT, ...SESSION, ...TURN, ...USAGE]),
  ...under("payload", ["event_id", "started_at_ms", "thread_settings.service_tier"]),
  ...under("payload.item", ["type", "id", "status", ...REPORT]),
];

export const BULK = [
  "instructions",
  ...RESPONSE_ITEM_BULK,
  ...under("payload", [...RESPONSE_ITEM_BULK, ...REPORT_BULK]),
  ...under("payload", ["base_instructions.text", "last_agent_message", "message"]),
  ...under("payload", ["error.message", "replacement_history[].content[].text"]),
  ...under("payload.item", ["arguments", ...REPORT_BULK]),
];
