import { name } from "../../../builder/values.ts";
import { isObject, type JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { words } from "../../declare.ts";
import type { SpanRole } from "../notes.ts";
import { type AttributeContent, contentOf, maskOn, parsed } from "../read/content.ts";
import { providerResponse } from "../read/provider-response.ts";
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
import {
  insideAgentSpan,
  insideChainSpan,
  insideModelSpan,
  insideToolMessage,
  isLangChain,
  isWholeAgent,
} from "./langchain.ts";

export const OPENINFERENCE_SCHEME = "openinference";

const PARAMETERS = "llm.invocation_parameters";
const COST_PARTS = ["llm.cost.prompt", "llm.cost.completion"];
const HANDED_OVER_BY = "graph.node.parent_id";

const tokens = (part: string) => [`llm.token_count.${part}`];

const usage: UsageKeys = {
  input: tokens("prompt"),
  output: tokens("completion"),
  total: tokens("total"),
  cacheRead: tokens("prompt_details.cache_read"),
  cacheWrite: tokens("prompt_details.cache_write"),
  reasoning: tokens("completion_details.reasoning"),
  audioInput: tokens("prompt_details.audio"),
  audioOutput: tokens("completion_details.audio"),
  cost: ["llm.cost.total"],
};

const keys: AttributeKeys = {
  role: ["openinference.span.kind"],
  model: ["llm.model_name", "embedding.model_name"],
  provider: ["llm.provider", "llm.system"],
  finish: ["llm.finish_reason"],
  agent: ["agent.name"],
  tool: ["tool.name"],
  callId: ["tool.id", "tool_call.id"],
  arguments: ["input.value"],
  result: ["output.value"],
  request: ["llm.input_messages"],
  response: ["llm.output_messages"],
};

const OTHER_KINDS = words("CHAIN RETRIEVER RERANKER GUARDRAIL EVALUATOR PROMPT UNKNOWN");

const KINDS = new Map<unknown, SpanRole>([
  ["AGENT", "agent"],
  ["LLM", "model"],
  ["EMBEDDING", "embedding"],
  ["TOOL", "tool"],
  ...OTHER_KINDS.map((kind) => [kind, "other"] as const),
]);

/** The kind can be among the attributes that a span drops at the limit. */
function kindOf({ attributes, scope }: SpanRecord): string | undefined {
  const kind = name(first(attributes, keys.role));
  if (kind || !scope?.includes("openinference")) return kind?.toUpperCase();
  if ("tool.name" in attributes) return "TOOL";
  return "llm.model_name" in attributes || "llm.token_count.prompt" in attributes ? "LLM" : "CHAIN";
}

/** BeeAI has a span for each event of an agent or a call, of which these stand for the call. */
const BEEAI_EVENT = /\.\w+-\d+$/;
const BEEAI_CALL = /^(?:backend\..*\.start|tool\..*\.(?:success|error))-/;

const repeatsEvent = ({ scope, name: spanName = "" }: SpanRecord) =>
  name(scope)?.endsWith("beeai") && BEEAI_EVENT.test(spanName) && !BEEAI_CALL.test(spanName);

function roleOf(span: SpanRecord): ReturnType<Dialect["roleOf"]> {
  const kind = kindOf(span);
  if (kind && repeatsEvent(span)) return "echo";
  if ((kind === "AGENT" || kind === "CHAIN") && isLangChain(span)) {
    return isWholeAgent(span) ? "agent" : "other";
  }
  return kind === undefined ? undefined : (KINDS.get(kind) ?? "unknown");
}

function messagesOf(
  attributes: JsonObject,
  side: "input" | "output",
): AttributeContent | undefined {
  const whole = attributes[`${side}.value`];
  const messages = listed(unflatten(attributes, `llm.${side}_messages`));
  return messages ?? (maskOn(whole) ? contentOf(whole) : undefined);
}

/** The length of a value that is declared to be JSON and breaks off. */
function cutLength(attributes: JsonObject, side: "input" | "output"): number | undefined {
  const text = textOf(attributes[`${side}.value`]);
  if (attributes[`${side}.mime_type`] !== "application/json" || !text) return undefined;
  return /[[{]/.test(text.head(1)) && !/[\]}]\s*$/.test(text.tail(8)) ? text.size : undefined;
}

const isAgentsSdk = ({ scope }: SpanRecord) => /openai.agents$/.test(name(scope) ?? "");

function inside(span: SpanRecord, role: SpanRole): NestedFacts {
  const { attributes } = span;
  const cutAt = cutLength(attributes, "input") ?? cutLength(attributes, "output");
  if (role === "agent") {
    const agent = first(attributes, keys.agent) ?? span.name;
    const takesOver = isAgentsSdk(span) && HANDED_OVER_BY in attributes;
    return { cutAt, agent, takesOver, ...(isLangChain(span) && insideAgentSpan(span)) };
  }
  if (role === "model") {
    const tier = parsed(attributes[PARAMETERS]).service_tier;
    if (isLangChain(span)) return { cutAt, tier, ...insideModelSpan(span) };
    // The instrumentation of a provider's client writes out its response.
    const output = parsed(attributes["output.value"]);
    // LlamaIndex keeps that under `raw`.
    return {
      cutAt,
      tier,
      counts: { cost: costOfParts(attributes, COST_PARTS, usage.cost) },
      raw: providerResponse(isObject(output.raw) ? output.raw : output),
    };
  }
  if (role !== "tool") return { cutAt, ...(isLangChain(span) && insideChainSpan(span)) };
  if (isAgentsSdk(span) && /^handoff to /.test(name(span.name) ?? "")) {
    return { cutAt, toolKind: "handoff", tool: first(attributes, keys.tool) ?? span.name };
  }
  const output = attributes["output.value"];
  return { cutAt, ...(isLangChain(span) && insideToolMessage(contentOf(output))) };
}

/** Arize's OpenInference conventions. */
export const openInference: Dialect = {
  keys,
  usage,
  alsoReads: [
    ...COST_PARTS,
    PARAMETERS,
    HANDED_OVER_BY,
    "metadata",
    "input.mime_type",
    "output.mime_type",
  ],
  schemeOf: () => OPENINFERENCE_SCHEME,
  roleOf,
  exchangeOf({ attributes }, role, { raw }) {
    if (role !== "model") return {};
    const response = raw?.message ? listed([raw.message]) : messagesOf(attributes, "output");
    return { request: messagesOf(attributes, "input"), response };
  },
  inside,
};
