import { object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { afterLast, halves, type ModelApi, objectsIn, type ServedResponse, textIn } from "./api.ts";

function message({ id, model, text, calls, tokens }: ServedResponse) {
  const content: JsonObject[] = [
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
  ];
  return {
    id,
    type: "message",
    role: "assistant",
    model,
    content,
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: tokens.input - tokens.cacheRead - tokens.cacheWrite,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
      cache_creation: {
        ephemeral_5m_input_tokens: tokens.cacheWrite,
        ephemeral_1h_input_tokens: 0,
      },
      output_tokens: tokens.output,
      output_tokens_details: { thinking_tokens: tokens.reasoning },
      service_tier: "standard",
    },
  };
}

function blockEvents(block: JsonObject, index: number): JsonObject[] {
  const isText = block.type === "text";
  const deltas = isText
    ? halves(String(block.text)).map((text) => ({ type: "text_delta", text }))
    : halves(JSON.stringify(block.input)).map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      }));
  const empty = isText ? { text: "" } : { input: {} };
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

export const ANTHROPIC_MESSAGES: ModelApi = {
  name: "Anthropic Messages",
  path: /\/messages$/,
  prefixes: { response: "msg_", call: "toolu_" },
  hasCacheWrites: true,

  read(body) {
    const fresh = afterLast(objectsIn(body.messages), ({ role }) => role === "assistant");
    return {
      model: String(body.model),
      stream: body.stream === true,
      tools: objectsIn(body.tools).map(({ name, input_schema }) => ({
        name: String(name),
        parameters: input_schema,
      })),
      continues: object(body.thread).type === "continue",
      text: fresh.map(({ content }) => textIn(content)).join("\n"),
      results: fresh
        .flatMap(({ content }) => objectsIn(content))
        .filter(({ type }) => type === "tool_result")
        .map(({ tool_use_id, content, is_error }) => ({
          id: String(tool_use_id),
          text: textIn(content),
          isError: is_error === true,
        })),
      schema: object(object(body.output_config).format ?? body.output_format).schema,
    };
  },

  whole: message,

  events(response) {
    const { content, stop_reason, usage, ...head } = message(response);
    const { output_tokens_details, cache_creation, service_tier, ...counts } = usage;
    const atStart = { ...counts, cache_creation, service_tier, output_tokens: 1 };
    return [
      {
        type: "message_start",
        message: { ...head, content: [], stop_reason: null, usage: atStart },
      },
      ...content.flatMap(blockEvents),
      {
        type: "message_delta",
        delta: { stop_reason, stop_sequence: null },
        usage: { ...counts, output_tokens_details },
      },
      { type: "message_stop" },
    ];
  },

  error: (status, message) => ({
    type: "error",
    error: { type: status === 429 ? "rate_limit_error" : "api_error", message },
  }),
};
