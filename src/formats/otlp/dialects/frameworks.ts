import { array, asId, name, object, objects } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { SpanRole } from "../notes.ts";
import { type AttributeContent, CAPPED, contentOf, parsed } from "../read/content.ts";
import { providerResponse } from "../read/provider-response.ts";
import type { SpanRecord } from "../records.ts";
import { type Dialect, listed, type NestedFacts } from "./dialect.ts";
import { genai, toolMessagesOf } from "./genai.ts";
import { failedCallIn, insideToolMessage } from "./langchain.ts";

// Frameworks that follow the GenAI conventions, and keep some facts in attributes of their own.

const TRACELOOP_KIND = "traceloop.span.kind";
const [ENTITY_NAME, ENTITY_INPUT, ENTITY_OUTPUT] = [
  "traceloop.entity.name",
  "traceloop.entity.input",
  "traceloop.entity.output",
] as const;
const LANGCHAIN_TOOL_CLASS = /^Dynamic(?:Structured)?Tool$/;

/** OpenLLMetry wraps a tool's arguments and its result, each beside details of the run. */
function insideTraceloopTool({ attributes }: SpanRecord): NestedFacts {
  const input = attributes[ENTITY_INPUT] ?? attributes["gen_ai.tool.call.arguments"];
  const { inputs, input_str, args, kwargs } = parsed(input);
  const onlyArgument =
    kwargs === undefined && array(args).length === 1 ? array(args)[0] : undefined;
  const written = contentOf(attributes[ENTITY_OUTPUT] ?? attributes["gen_ai.tool.call.result"]);
  const { output, kwargs: details } = object(written?.value);
  const message = insideToolMessage(details && output !== undefined ? contentOf(output) : written);
  const entity = asId(attributes["gen_ai.tool.name"] ?? attributes[ENTITY_NAME]);
  return {
    ...message,
    tool: LANGCHAIN_TOOL_CLASS.test(entity ?? "") ? (message.tool ?? null) : entity,
    arguments: input_str === undefined ? (onlyArgument ?? input) : (inputs ?? input_str),
  };
}

export const traceloop: Dialect = {
  ...genai,
  alsoReads: [TRACELOOP_KIND, ENTITY_NAME, ENTITY_INPUT, ENTITY_OUTPUT],
  roleOf(span) {
    const kind = span.attributes[TRACELOOP_KIND];
    if (kind === undefined) return undefined;
    return kind === "tool" || kind === "agent" ? kind : (genai.roleOf(span) ?? "other");
  },
  inside(span, role) {
    if (role === "tool") return insideTraceloopTool(span);
    const { attributes } = span;
    if (role === "other") return { failedCall: failedCallIn(attributes[ENTITY_OUTPUT]) };
    return role === "agent"
      ? { agent: attributes["gen_ai.agent.name"] ?? attributes[ENTITY_NAME] }
      : {};
  },
};

const MASTRA_TYPE = "mastra.span.type";
const MASTRA_ROLES = new Map<unknown, SpanRole>([
  ["agent_run", "agent"],
  ["model_step", "model"],
  ["model_inference", "model"],
  ["tool_call", "tool"],
  ["mcp_tool_call", "tool"],
  ["provider_tool_call", "tool"],
  ["rag_embedding", "embedding"],
]);
const MASTRA_LOOP = /^(?:model|llm)_generation$/;
const MASTRA_BOOKKEEPING = /^(?:workflow_|processor_run$|mapping$|generic$)/;

/** A generation is a whole loop, and each of its steps one request. */
export const mastra: Dialect = {
  ...genai,
  keys: {
    ...genai.keys,
    model: [...genai.keys.model, "modelId"],
    agent: [...genai.keys.agent, "gen_ai.agent.id"],
  },
  alsoReads: [MASTRA_TYPE, "mastra.span_id", "mastra.model_step.output", "body", "output", "input"],
  roleOf(span) {
    const type = name(span.attributes[MASTRA_TYPE]);
    if (type === undefined) return undefined;
    if (type.endsWith("_chunk")) return "echo";
    if (MASTRA_LOOP.test(type))
      return "gen_ai.request.model" in span.attributes ? "model" : "other";
    return MASTRA_ROLES.get(type) ?? (MASTRA_BOOKKEEPING.test(type) ? "other" : "unknown");
  },
  exchangeOf(span) {
    const { attributes } = span;
    if (attributes[MASTRA_TYPE] !== "model_step") return genai.exchangeOf(span);
    const { text, toolCalls } = parsed(attributes["mastra.model_step.output"] ?? attributes.output);
    const said = toolCalls ? [{ role: "assistant", content: text, tool_calls: toolCalls }] : [];
    return { request: contentOf(parsed(attributes.input).body), response: listed(said) };
  },
  inside({ attributes }, role) {
    const type = attributes[MASTRA_TYPE];
    if (type === "provider_tool_call") return { toolKind: "hosted" };
    if (role !== "model") return {};
    return {
      raw: providerResponse(parsed(attributes.body)),
      sumsLoop: MASTRA_LOOP.test(`${type}`),
    };
  },
};

const [ADK_REQUEST, ADK_RESPONSE, ADK_ARGUMENTS, ADK_RESULT] = [
  "gcp.vertex.agent.llm_request",
  "gcp.vertex.agent.llm_response",
  "gcp.vertex.agent.tool_call_args",
  "gcp.vertex.agent.tool_response",
] as const;

/** With content off, ADK writes an empty object in its place. */
const adkContent = (attributes: JsonObject, key: string): AttributeContent | undefined =>
  attributes[key] === "{}" ? undefined : contentOf(attributes[key]);

export const adk: Dialect = {
  ...genai,
  // Its `gen_ai.system` names ADK itself.
  keys: { ...genai.keys, provider: ["gen_ai.provider.name"] },
  alsoReads: [ADK_REQUEST, ADK_RESPONSE, ADK_ARGUMENTS, ADK_RESULT],
  roleOf: (span) => (ADK_REQUEST in span.attributes ? genai.roleOf(span) : undefined),
  exchangeOf({ attributes }) {
    const [request, response] = [ADK_REQUEST, ADK_RESPONSE].map((key) =>
      adkContent(attributes, key),
    );
    const { contents, config } = object(request?.value);
    return {
      request: request?.whyMissing ? request : listed(array(contents)),
      response: response?.whyMissing
        ? response
        : listed(objects([object(response?.value).content])),
      system: contentOf(object(config).system_instruction),
    };
  },
  inside({ attributes }, role) {
    if (role !== "tool") return { raw: providerResponse(parsed(attributes[ADK_RESPONSE])) };
    const result = adkContent(attributes, ADK_RESULT);
    const isBlank = !result && attributes[ADK_ARGUMENTS] === "{}";
    return { result, arguments: isBlank ? undefined : attributes[ADK_ARGUMENTS] };
  },
};

const STRANDS_STATUS = ["gen_ai.tool.status", "tool.status"];

export const strands: Dialect = {
  ...genai,
  // Its `gen_ai.system` names Strands itself.
  keys: { ...genai.keys, provider: [] },
  alsoReads: STRANDS_STATUS,
  roleOf: (span) => ("gen_ai.event.start_time" in span.attributes ? genai.roleOf(span) : undefined),
  inside(span, role) {
    const failure = STRANDS_STATUS.some((key) => span.attributes[key] === "error");
    return role === "tool" ? { ...toolMessagesOf(span), failure } : {};
  },
};

const [ANTHROPIC_RESULT, TRUNCATED] = [
  "anthropic.tool_result.content",
  "anthropic.content.truncated",
];
const SHORTENED: AttributeContent = { value: "", whyMissing: CAPPED };

/** Anthropic's client has a span for every request, such as to count tokens, and shortens long content. */
export const anthropicSdk: Dialect = {
  ...genai,
  alsoReads: [ANTHROPIC_RESULT, TRUNCATED],
  roleOf(span) {
    if (
      !name(span.name)?.startsWith("anthropic.") ||
      !("gen_ai.provider.name" in span.attributes)
    ) {
      return undefined;
    }
    const isClients =
      name(span.scope)?.startsWith("com.anthropic.sdk.") ?? "http.route" in span.attributes;
    return isClients && !("gen_ai.operation.name" in span.attributes) ? "echo" : genai.roleOf(span);
  },
  exchangeOf: (span) =>
    span.attributes[TRUNCATED]
      ? { request: SHORTENED, response: SHORTENED }
      : genai.exchangeOf(span),
  inside(span, role) {
    const written = contentOf(span.attributes[ANTHROPIC_RESULT]);
    if (role !== "tool" || !written) return genai.inside(span, role);
    const [block, ...others] = objects(written.value);
    const result = block?.text && others.length === 0 ? contentOf(block.text) : written;
    return { result: span.attributes[TRUNCATED] ? SHORTENED : result };
  },
};
