import type { Builder } from "../../../builder/builder.ts";
import { asId, name, number, object, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { Format } from "../../format.ts";
import { otlp } from "../../otlp/envelope.ts";
import { GEMINI_CLI, telemetryScheme } from "../schemes.ts";
import { TOOLS } from "../tools.ts";
import { READERS, type TelemetryEvent } from "./events.ts";
import { resolveEvents } from "./resolve.ts";

const SCOPE = "gemini-cli";
const PREFIX = "gemini_cli.";
/** It repeats a request or a response in the GenAI conventions' words, and adds the system prompt. */
const DETAILS = "gen_ai.client.inference.operation.details";

/** Events that add nothing to those which are read, by how their names begin. */
const IGNORED = words(`config startup_stats model_routing file_operation edit_ tool_output_ plan.
  extension_ slash_command hook_call ide_connection rewind conversation_finished next_speaker_check
  llm_loop_check loop_detect malformed_json_response network_retry_attempt chat.invalid_chunk
  agent.recovery_attempt flash_fallback ripgrep_fallback web_fetch_fallback_attempt conseca.
  keychain. token_storage. onboarding. overage_ empty_wallet_ credit api_key_updated`);

const ATTRIBUTES = words(`session.id event.name event.timestamp prompt_id agent_id agent_name role
  interactive model duration_ms status_code finish_reasons input_token_count output_token_count
  cached_content_token_count thoughts_token_count tool_token_count total_token_count function_name
  success decision error_type terminate_reason tokens_before tokens_after gen_ai.conversation.id
  gen_ai.operation.name`);

const CONTENT = words(`prompt request_text response_text function_args metadata
  gen_ai.system_instructions`);

const eventName = ({ attributes }: JsonObject) => name(object(attributes)["event.name"]);

/** `spanIdOf` gives the id of a record that is a span. */
function reader(out: Builder<TelemetryEvent>, spanIdOf: (record: JsonObject) => unknown) {
  /** How often each event of the current millisecond has come. */
  const recent = { time: undefined as number | undefined, counts: new Map<number, number>() };
  return (record: JsonObject): void => {
    const attributes = object(record.attributes);
    const session = asId(attributes["session.id"] ?? attributes["gen_ai.conversation.id"]);
    const keep = (event: TelemetryEvent) => out.note(session ?? out.file, event.key, event);
    const spanId = asId(spanIdOf(record));
    if (spanId !== undefined) {
      const operation = name(attributes["gen_ai.operation.name"] ?? record.name);
      if (session !== undefined) keep({ kind: "span", key: spanId, operation });
      return;
    }
    const label = eventName(record);
    const type = label?.replace(PREFIX, "") ?? "";
    const read = READERS.get(type);
    if (label === DETAILS) {
      if (attributes["gen_ai.system_instructions"]) keep({ kind: "system-prompt", key: DETAILS });
    } else if (!read && !IGNORED.some((start) => type.startsWith(start))) {
      // An event with no name may have been any.
      if (label === undefined) out.session(session ?? out.file).unread(label);
      else out.session(session ?? out.file).unknownRecord(label, attributes);
    }
    const detail = read?.(attributes, out);
    if (!detail) return;
    if (session === undefined) out.session(out.file, { anonymous: true });
    const event = {
      ...detail,
      time: time(attributes["event.timestamp"]) ?? number(record.timeMs),
      duration: number(attributes.duration_ms),
      promptId: asId(attributes.prompt_id ?? attributes.agent_id),
      bySubagent: attributes.role === "subagent" || type.startsWith("agent."),
    };
    if (event.time !== recent.time) recent.counts.clear();
    recent.time = event.time;
    const print = fingerprint(event);
    const copies = event.kind === "call" ? (recent.counts.get(print) ?? 0) : 0;
    recent.counts.set(print, copies + 1);
    keep({ ...event, key: `${print}.${copies}`, again: copies > 0 });
  };
}

function telemetryFormat(id: string, title: string, fields: string) {
  return {
    id,
    title,
    schemes: [telemetryScheme(id, title)],
    producers: [GEMINI_CLI],
    usualProducer: GEMINI_CLI.name,
    tools: TOOLS,
    kinds: ["attributes.event.name"],
    fields: [...words(fields), ...under("attributes", ATTRIBUTES)],
    bulk: under("attributes", CONTENT),
    resolve: resolveEvents,
  } as const;
}

/** Gemini CLI's own log events and spans, as it sends them over OTLP. */
export const geminiOtel: Format<TelemetryEvent> = {
  ...telemetryFormat("gemini-otel", "Gemini CLI OTLP export", "signal scope name spanId timeMs"),
  envelope: otlp,
  recognises: (record) => record.scope === SCOPE || eventName(record)?.startsWith(PREFIX) === true,
  open: (out) => reader(out, ({ signal, spanId }) => signal === "span" && spanId),
};

/** The same as `telemetry.outfile` has them: the SDK's own objects, with metrics among them. */
export const geminiOutfile: Format<TelemetryEvent> = {
  ...telemetryFormat(
    "gemini-outfile",
    "Gemini CLI telemetry file",
    "name _spanContext.spanId instrumentationScope.name",
  ),
  recognises: (record) =>
    object(record.instrumentationScope).name === SCOPE ||
    eventName(record)?.startsWith(PREFIX) === true,
  open(out) {
    const read = reader(out, (record) => record.name && object(record._spanContext).spanId);
    return (record) => {
      if (record.attributes) read(record);
    };
  },
};
