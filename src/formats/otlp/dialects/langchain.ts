import { type Counts, countsIn, type UsageLayout } from "../../../builder/usage.ts";
import { array, asId, count, name, object, objects } from "../../../builder/values.ts";
import { isObject, type JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { words } from "../../declare.ts";
import { type AttributeContent, CAPPED, contentOf, parsed } from "../read/content.ts";
import { providerResponse } from "../read/provider-response.ts";
import type { SpanRecord } from "../records.ts";
import type { NestedFacts } from "./dialect.ts";

// Instrumentations of LangChain leave several facts only inside the objects that they serialise,
// which for OpenInference are `input.value`, `output.value` and `metadata`.

const DEFAULT_AGENT_NAMES = new Set<unknown>(["LangGraph", "AgentExecutor"]);
const TOOL_NODE_INPUT = '{"lg_tool_call"';

const metadataOf = ({ attributes }: SpanRecord) => parsed(attributes.metadata);

/** A console exporter prints no scope, which leaves LangChain's own keys in the metadata. */
export const isLangChain = ({ scope, attributes }: SpanRecord): boolean =>
  name(scope)?.includes("langchain") ?? /"(ls|lc|langgraph)_/.test(name(attributes.metadata) ?? "");

export const LANGCHAIN_USAGE: UsageLayout = {
  inputIncludesCache: true,
  outputIncludesReasoning: true,
  keys: {
    input_tokens: "input",
    output_tokens: "output",
    total_tokens: "total",
    "input_token_details.cache_read": "cacheRead",
    "input_token_details.cache_creation": "cacheWrite",
    "input_token_details.ephemeral_1h_input_tokens": "cacheWriteHour",
    "input_token_details.ephemeral_5m_input_tokens": "ignored",
    "input_token_details.text": "ignored",
    "input_token_details.audio": "audioInput",
    "output_token_details.reasoning": "reasoning",
    "output_token_details.text": "ignored",
    "output_token_details.audio": "audioOutput",
    // LangSmith adds these, at its own prices.
    ...Object.fromEntries(
      words("input_cost output_cost total_cost input_cost_details output_cost_details").map(
        (key) => [key, "ignored"],
      ),
    ),
  },
};

/** The counts in a message's `usage_metadata`. */
export const langChainCounts = (usage: unknown): Counts | undefined =>
  "input_tokens" in object(usage) ? countsIn(usage, LANGCHAIN_USAGE) : undefined;

/** A message is serialised in three ways. */
export const fieldsOfMessage = (message: JsonObject): JsonObject =>
  [message.kwargs, message.data].find(isObject) ?? message;

export const namesWholeAgent = (run: unknown, metadata: JsonObject): boolean =>
  DEFAULT_AGENT_NAMES.has(run) || (run !== undefined && name(metadata.lc_agent_name) === run);

/** Its `AGENT` kind only says that a run's name holds the word, as a graph's nodes often do. */
export function isWholeAgent(span: SpanRecord): boolean {
  const mentioned = textOf(span.attributes.metadata)?.includes(`"${span.name}"`) ?? false;
  return namesWholeAgent(span.name, mentioned ? metadataOf(span) : {});
}

/** A graph that is given messages returns them with its responses, whose usage makes a total. */
export function insideAgentSpan({ attributes }: SpanRecord): NestedFacts {
  if (!parsed(attributes["input.value"]).messages) return {};
  const messages = objects(parsed(attributes["output.value"]).messages);
  const prompt = messages.findLastIndex(
    ({ type, id }) => type === "human" || array(id).at(-1) === "HumanMessage",
  );
  const usages = messages
    .slice(prompt + 1)
    .map((message) => object(fieldsOfMessage(message).usage_metadata));
  const sum = (key: string) => usages.reduce((soFar, usage) => soFar + (count(usage[key]) ?? 0), 0);
  return prompt < 0 ? {} : { counts: { input: sum("input_tokens"), output: sum("output_tokens") } };
}

export function insideModelSpan(span: SpanRecord): NestedFacts {
  const { generations } = parsed(span.attributes["output.value"]);
  const message = object(object(object(array(array(generations)[0])[0]).message).kwargs);
  const details = object(object(message.usage_metadata).input_token_details);
  const metadata = metadataOf(span);
  const returned = object(message.response_metadata);
  const { content, tool_calls } = message;
  return {
    counts: { cacheRead: count(details.cache_read), cacheWrite: count(details.cache_creation) },
    raw: {
      ...providerResponse({ ...returned, usage: returned.usage ?? returned.token_usage }),
      id: returned.id ?? message.id,
      model: returned.model_name,
      message: tool_calls ? { role: "assistant", content, tool_calls } : undefined,
    },
    agent: metadata.lc_agent_name,
    compaction: metadata.lc_source === "summarization",
  };
}

/** A result comes in a message with the call's id, so that whole values are never equal. */
export function insideToolMessage(output: AttributeContent | undefined): NestedFacts {
  // What is left of a cut one may differ from another in that id alone.
  if (output?.whyMissing === CAPPED) return { result: { ...output, whyMissing: { ...CAPPED } } };
  const wrapper = object(object(output?.value).output ?? output?.value);
  const message = [wrapper.kwargs, wrapper.data, wrapper].find(
    (candidate) => isObject(candidate) && "tool_call_id" in candidate,
  );
  if (!isObject(message)) return { result: output };
  const { content } = message;
  return {
    callId: message.tool_call_id,
    result: { value: content, written: contentOf(content)?.written },
    tool: message.name ?? undefined,
    failure: message.status === "error",
  };
}

/** The node that runs tools returns a message for each call, which names one that failed. */
export function failedCallIn(output: unknown): NestedFacts["failedCall"] {
  if (!textOf(output)?.includes('"status":"error"')) return undefined;
  const messages = objects(parsed(output).messages).map((message) => object(message.kwargs));
  const [failed, ...others] = messages.filter(({ status }) => status === "error");
  if (!failed || others.length > 0 || !messages.every((one) => one.tool_call_id)) return undefined;
  return { id: asId(failed.tool_call_id), tool: name(failed.name) };
}

/** A graph numbers its steps, and the node that runs a tool names the call even if that fails. */
export function insideChainSpan({ attributes }: SpanRecord): NestedFacts {
  const input = attributes["input.value"];
  const runsTool = textOf(input)?.head(TOOL_NODE_INPUT.length) === TOOL_NODE_INPUT;
  const call = runsTool ? parsed(input).lg_tool_call : undefined;
  const [, step] = /"langgraph_step": ?(\d+)/.exec(name(attributes.metadata) ?? "") ?? [];
  return { callId: object(call).id, sequence: count(step) };
}
