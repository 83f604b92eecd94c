import { array, name, number, object, objects } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import { under, words } from "../../declare.ts";
import type { SpanRole } from "../notes.ts";
import { type AttributeContent, contentOf, parsed } from "../read/content.ts";
import type { SpanRecord } from "../records.ts";
import {
  type AttributeKeys,
  costOfParts,
  type Dialect,
  first,
  listed,
  type NestedFacts,
  type UsageKeys,
} from "./dialect.ts";
import { unflatten } from "./flattened.ts";
import { EVENT_BODY, messageOfEvent } from "./genai-events.ts";

export const GENAI_SCHEME = "otel-genai";
export const OLD_GENAI_SCHEME = "otel-genai-1.36";
/** Of a session's schemes the first by name counts, so one trace with exit codes decides. */
export const EXIT_CODES_SCHEME = "genai-exit-codes";

const SYSTEM = "gen_ai.system_instructions";
export const MCP_METHOD = "mcp.method.name";
const REQUEST_TYPE = "llm.request.type";
/** Pydantic AI's first form of content: a list of the message events. */
const EVENT_LIST = "events";
const REQUEST_PARAMETERS = "model_request_parameters";
const LITELLM_DETAILS = "hidden_params";
const COST_PARTS = ["gen_ai.usage.input_cost", "gen_ai.usage.output_cost"];

const keys = {
  role: ["gen_ai.operation.name"],
  model: ["gen_ai.response.model", "gen_ai.request.model"],
  provider: ["gen_ai.provider.name", "gen_ai.system"],
  tier: words(`openai.response.service_tier gen_ai.openai.response.service_tier
    openai.request.service_tier gen_ai.openai.request.service_tier`),
  responseId: ["gen_ai.response.id"],
  finish: words(
    `gen_ai.response.finish_reasons gen_ai.response.finish_reason gen_ai.response.stop_reason
    gen_ai.response.status anthropic.message.stop_reason`,
  ),
  agent: ["gen_ai.agent.name", "agent_name"],
  tool: ["gen_ai.tool.name"],
  callId: ["gen_ai.tool.call.id"],
  arguments: words("gen_ai.tool.call.arguments gen_ai.tool.input gen_ai.tool.args tool_arguments"),
  result: words("gen_ai.tool.call.result gen_ai.tool.output gen_ai.output tool_response"),
  request: ["gen_ai.input.messages", "gen_ai.prompt"],
  response: ["gen_ai.output.messages", "gen_ai.completion"],
} satisfies AttributeKeys;

const counts = (names: string, ...more: string[]) => [
  ...under("gen_ai.usage", words(names)),
  ...more,
];

/** The conventions' name comes first, then its earlier names and those that producers chose. */
const usage: UsageKeys = {
  input: counts("input_tokens prompt_tokens", "gen_ai.aggregated_usage.input_tokens"),
  output: counts("output_tokens completion_tokens", "gen_ai.aggregated_usage.output_tokens"),
  total: counts("total_tokens", "llm.usage.total_tokens"),
  cacheRead:
    counts(`cache_read.input_tokens cache_read_input_tokens cached_input_tokens cached_tokens
    cache_read_tokens input_cached_tokens
    input_tokens.cached details.cache_read_tokens details.cache_read_input_tokens
    details.cached_tokens details.cached_content_tokens`),
  cacheWrite:
    counts(`cache_creation.input_tokens cache_write.input_tokens cache_creation_input_tokens
    cache_write_input_tokens cache_write_tokens input_cache_creation
    input_tokens.cache_write details.cache_write_tokens
    details.cache_creation_input_tokens`),
  cacheWriteHour: counts(
    "cache_creation.1h_input_tokens",
    "anthropic.usage.cache_creation.ephemeral_1h_input_tokens",
  ),
  reasoning: counts(
    `reasoning.output_tokens reasoning_tokens output_tokens.reasoning experimental.reasoning_tokens
      details.reasoning_tokens details.thoughts_tokens`,
    "llm.usage.reasoning_tokens",
    "ai.usage.outputTokenDetails.reasoningTokens",
  ),
  audioInput: counts("audio.input_tokens audio_input_tokens details.input_audio_tokens"),
  audioCacheRead: counts("audio.cache_read.input_tokens details.cache_audio_read_tokens"),
  audioOutput: counts("audio.output_tokens audio_output_tokens details.output_audio_tokens"),
  imageInput: counts("image.input_tokens"),
  imageOutput: counts("image.output_tokens"),
  webSearches: counts("details.web_search_requests server_tool_use.web_search_requests"),
  cost: counts(
    "cost total_cost cost_usd",
    // Sentry's `total_tokens` here is in dollars.
    ...under("gen_ai.cost", words("total_cost total usd total_tokens")),
    "operation.cost",
    "llm.cost.total",
  ),
};

const OTHER_OPERATIONS = words(`create_agent invoke_workflow retrieval plan workflow execute_task
  execute_event_loop_cycle invoke_swarm invoke_graph agent_handoff handoff guardrail_check
  orchestrate_tools`);

/** The conventions' three, the names of LiteLLM's functions, and any-agent's. */
const MODEL_OPERATIONS = words(`chat text_completion generate_content
  completion acompletion responses aresponses anthropic_messages call_llm`);

const OPERATIONS = new Map<unknown, SpanRole>([
  ["invoke_agent", "agent"],
  ["agent_step", "step"],
  ...MODEL_OPERATIONS.map((operation) => [operation, "model"] as const),
  ...words("embeddings embedding aembedding rerank arerank").map(
    (operation) => [operation, "embedding"] as const,
  ),
  ["execute_tool", "tool"],
  ...OTHER_OPERATIONS.map((operation) => [operation, "other"] as const),
]);

/** Google's ADK adds a span of this tool name after parallel calls, which have their own. */
const MERGED_TOOLS = "(merged tools)";

function hasGenaiKey(attributes: JsonObject): boolean {
  for (const key in attributes) if (key.startsWith("gen_ai.")) return true;
  return false;
}

function roleOf({ attributes, name: spanName }: SpanRecord): ReturnType<Dialect["roleOf"]> {
  const operation = name(first(attributes, keys.role));
  const tool = first(attributes, keys.tool);
  if (tool === MERGED_TOOLS) return "echo";
  if (MCP_METHOD in attributes && !OPERATIONS.has(operation)) {
    return attributes[MCP_METHOD] === "tools/call" ? "tool" : "other";
  }
  // A span's name begins with its operation.
  const role =
    OPERATIONS.get(operation ?? name(spanName)?.split(" ", 1)[0]) ??
    OPERATIONS.get(attributes[REQUEST_TYPE]);
  if (role && (operation || hasGenaiKey(attributes))) return role;
  if (tool !== undefined && !operation) return "tool";
  const metered = (first(attributes, usage.input) ?? first(attributes, usage.output)) !== undefined;
  const model = first(attributes, keys.model);
  if (metered && !model && !operation && first(attributes, keys.agent)) return "agent";
  // An operation that is not known may be a whole loop, unless it has the id of one response.
  if (operation) return metered && first(attributes, keys.responseId) ? "inferred" : "unknown";
  return metered || (model && first(attributes, keys.provider)) ? "inferred" : undefined;
}

/** The messages of one side, from an attribute of the span or of an event, or from many of either. */
function messagesOf(span: SpanRecord, side: "input" | "output"): AttributeContent | undefined {
  const names = side === "input" ? keys.request : keys.response;
  const own = contentOf(first(span.attributes, names));
  if (own) return own;
  const messages: JsonObject[] = [];
  const add = (event: unknown, body: unknown) => {
    const one = messageOfEvent(event, body);
    if (one?.side === side) messages.push(one.message);
  };
  for (const event of objects(span.events)) {
    const attributes = object(event.attributes);
    const whole = contentOf(first(attributes, names));
    if (whole) return whole;
    add(event.name, attributes[EVENT_BODY] ?? attributes);
  }
  for (const event of objects(contentOf(span.attributes[EVENT_LIST])?.value)) {
    add(event["event.name"], event);
  }
  const prefix = side === "input" ? "gen_ai.prompt" : "gen_ai.completion";
  return listed(messages) ?? listed(unflatten(span.attributes, prefix));
}

/** Some producers write a tool's arguments and its result as messages. */
export function toolMessagesOf(span: SpanRecord): NestedFacts {
  const [asked, said] = (["input", "output"] as const).map((side) => {
    const [message] = objects(messagesOf(span, side)?.value);
    return object(array(message?.parts)[0] ?? message);
  });
  const result = contentOf(said?.response ?? said?.content);
  return { arguments: asked?.arguments ?? asked?.content, ...(result && { result }) };
}

function inside(span: SpanRecord, role: SpanRole): NestedFacts {
  const { attributes, scope, name: spanName } = span;
  if (role === "tool") {
    // Only the AI SDK means a provider's tool by this type.
    const isHosted = scope === "gen_ai" && attributes["gen_ai.tool.type"] === "extension";
    const inName = /^(?:execute_tool|tools\/call) (\S+)$/.exec(name(spanName) ?? "")?.[1];
    const hasOwn = first(attributes, keys.arguments) ?? first(attributes, keys.result);
    return {
      ...(hasOwn === undefined && "gen_ai.output.messages" in attributes && toolMessagesOf(span)),
      toolKind: isHosted ? "hosted" : undefined,
      tool: first(attributes, keys.tool) ?? inName,
    };
  }
  const { output_tools } = parsed(attributes[REQUEST_PARAMETERS]);
  return {
    counts: {
      cost:
        costOfParts(attributes, COST_PARTS, usage.cost) ??
        (number(parsed(attributes[LITELLM_DETAILS]).response_cost) || undefined),
    },
    answerTools: output_tools ? objects(output_tools).map((tool) => tool.name) : undefined,
  };
}

/** OpenTelemetry's GenAI and MCP conventions, from their first version to their latest. */
export const genai = {
  keys,
  usage,
  alsoReads: [
    SYSTEM,
    MCP_METHOD,
    REQUEST_TYPE,
    EVENT_LIST,
    REQUEST_PARAMETERS,
    "gen_ai.tool.type",
    LITELLM_DETAILS,
    ...COST_PARTS,
  ],
  schemeOf: (attributes) =>
    "gen_ai.system" in attributes && !("gen_ai.provider.name" in attributes)
      ? OLD_GENAI_SCHEME
      : GENAI_SCHEME,
  roleOf,
  exchangeOf: (span) => ({
    request: messagesOf(span, "input"),
    response: messagesOf(span, "output"),
    system: contentOf(span.attributes[SYSTEM]),
  }),
  inside,
} satisfies Dialect;
