import { excerpt, sizeOf, stringOf } from "../../../builder/content.ts";
import type { FileContext } from "../../../builder/file-context.ts";
import { filterMark } from "../../../builder/marks.ts";
import { usageOf } from "../../../builder/usage.ts";
import {
  asId,
  count,
  name,
  number,
  object,
  objects,
  statusOfFlag,
} from "../../../builder/values.ts";
import { innerJson } from "../../../input/inner-json.ts";
import { isObject, type JsonObject, parseJson } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { ABSENT, type Cell, EMPTY, type MissingReason } from "../../../model/cell.ts";
import type { ApprovalFacts, ToolCallFacts } from "../../../model/facts.ts";
import { words } from "../../declare.ts";
import { STATUS_ERROR } from "../../otlp/records.ts";
import { PROSE } from "../response.ts";
import { deciderOf, HEAD } from "../result.ts";
import { leadingText, outputOf } from "../tool-output.ts";
import { unusual } from "../usage.ts";
import type { SignalDetail } from "./signals.ts";

/** Records that answer no question, though an event's number still shows whether any was lost. */
const IGNORED = new Set(
  words(`
    managed_settings_resolved plugin_loaded plugin_installed retention_sweep skill_activated
    permission_mode_changed auth mcp_server_connection at_mention hook hook_registered
    hook_execution_start hook_execution_complete hook_plugin_metrics api_retries_exhausted
    feedback_survey internal_error
  `),
);

const DECISIONS = new Map<unknown, ApprovalFacts["decision"]>([
  ["accept", "allowed"],
  ["reject", "denied"],
]);

const SEARCH_FEE: MissingReason = {
  cause: "unpriced",
  detail: "no record counts a request's web searches",
};

/** An event may write a flag as text. */
function flag(value: unknown): boolean | undefined {
  if (value === true || value === "true") return true;
  return value === false || value === "false" ? false : undefined;
}

/** The size of a text, unless the exporter wrote a mask in its place. */
function sizeOfText(value: unknown): Cell<number> | undefined {
  const text = textOf(value);
  return text && ((text.size <= "<REDACTED>".length && filterMark(text)) || text.size || EMPTY);
}

function promptOf(value: unknown, { options }: FileContext): SignalDetail {
  const injected = textOf(value)?.head(HEAD).startsWith("<task-notification>");
  return { kind: "prompt", size: sizeOfText(value), text: excerpt(value, options), injected };
}

function requestOf(attributes: JsonObject): SignalDetail {
  const querySource = asId(attributes.query_source ?? attributes.query_source_safe);
  const counts = {
    input: count(attributes.input_tokens),
    output: count(attributes.output_tokens),
    cacheRead: count(attributes.cache_read_tokens),
    cacheWrite: count(attributes.cache_creation_tokens),
    cacheWriteHour: count(attributes.cache_creation_1h_tokens),
    reasoning: count(attributes["gen_ai.usage.reasoning.output_tokens"]),
    cost: number(attributes.cost_usd),
  };
  return {
    kind: "request",
    id: asId(attributes.request_id),
    querySource,
    agentType: name(attributes["agent.name"]),
    attempts: count(attributes.attempt),
    stop: name(attributes.stop_reason),
    costIsGuess: !/claude/i.test(`${attributes.canonical_model ?? attributes.model}`) || undefined,
    modelCall: {
      ...usageOf(counts, { inputIncludesCache: false, outputIncludesReasoning: true }),
      model: name(attributes.model),
      costIsEstimate: true,
      tier: unusual(attributes.speed),
      unpriced: querySource?.startsWith("web_search") ? SEARCH_FEE : undefined,
      contextWindow: count(attributes.context_window_size),
      httpStatus: count(attributes.status_code),
    },
  };
}

/** A release that writes `canonical_model` leaves out the other two only for a reason. */
function signsInEvent(attributes: JsonObject): Partial<SignalDetail> {
  const lacks = (key: string) => "canonical_model" in attributes && !(key in attributes);
  return {
    ...(attributes.request_status === "failed" && { brokeOff: true }),
    ...(lacks("ttft_ms") && { unstreamed: true }),
    ...(lacks("context_window_size") && { costIsGuess: true }),
  };
}

/** A span has an event for each try. Its `attempt` starts over after a broken stream or an HTTP 400. */
function triesOf(span: JsonObject, attributes: JsonObject): Partial<SignalDetail> {
  const tries = objects(span.events).filter((one) => one.name === "gen_ai.request.attempt").length;
  const attempt = count(attributes.attempt);
  if (attempt === undefined || attempt >= tries)
    return { attempts: attempt ?? (tries || undefined) };
  const fellBack = "ttft_ms" in attributes && !("first_content_ms" in attributes);
  return { attempts: tries, restarted: true, unstreamed: fellBack || undefined };
}

/** The exporter shortens long values inside `tool_input`, which only the size beside it shows. */
function argumentsOf(attributes: JsonObject, out: FileContext): ToolCallFacts {
  const json = stringOf(attributes.tool_input);
  const input = json && parseJson(json);
  const call = out.describeCall(asId(attributes.tool_name), isObject(input) ? input : undefined);
  if (!json) return call;
  const size = count(attributes.tool_input_size_bytes);
  const whole =
    size === undefined
      ? !/\[truncated|…\[/i.test(json)
      : size === Buffer.byteLength(json) || size === json.length;
  if (whole && isObject(input)) return call;
  return { ...call, arguments: { cause: "cut", kept: number(call.arguments) } };
}

const callOf = (attributes: JsonObject, call: ToolCallFacts): SignalDetail => ({
  kind: "call",
  id: asId(attributes.tool_use_id),
  request: asId(attributes.request_id),
  call,
});

/** A body that was cut at the exporter's limit, or saved to a file instead, has no members. */
const parsed = (body: unknown): JsonObject => object(innerJson(textOf(body) ?? textOf("")));

function responseBodyOf(attributes: JsonObject, out: FileContext): SignalDetail {
  const { content, stop_reason } = parsed(attributes.body);
  if (!Array.isArray(content)) return { kind: "other" };
  const blocks = objects(content);
  return {
    kind: "reply",
    request: asId(attributes.request_id),
    body: asId(attributes.request_body_id),
    stop: name(stop_reason),
    size: sizeOf(blocks.map((block) => block.input ?? block)) || EMPTY,
    unread: blocks
      .filter(({ type }) => type !== "tool_use" && !PROSE.has(type))
      .map(({ type }) => out.unknownType(type, "api_response_body/"))[0],
    calls: blocks
      .filter(({ type }) => type === "tool_use")
      .map((block) => ({ ...out.describeCall(asId(block.name), block.input), id: asId(block.id) })),
  };
}

function requestBodyOf(attributes: JsonObject, out: FileContext): SignalDetail {
  const history = objects(parsed(attributes.body).messages);
  const answeredAt = history.findLastIndex(({ role }) => role === "assistant");
  const calls = objects(history[answeredAt]?.content);
  const results = history
    .slice(answeredAt + 1)
    .flatMap(({ content }) => objects(content))
    .filter(({ type }) => type === "tool_result")
    .map(({ tool_use_id: id, content, is_error }) => {
      const text = leadingText(content);
      const output = outputOf(content, text, text?.head(HEAD) ?? "");
      output.status = statusOfFlag(is_error === true);
      const tool = name(calls.find((call) => call.id === id)?.name);
      return { id: asId(id), outcome: out.describeResult(tool, output) };
    });
  const id = asId(attributes.request_body_id);
  return { kind: "body", id, results: history.length > 0 ? results : undefined };
}

/** The span's own status is unset even if the call failed: `tool.execution` has that. */
function toolSpanOf(span: JsonObject, attributes: JsonObject, out: FileContext): SignalDetail {
  const call = argumentsOf(attributes, out);
  const output = object(objects(span.events).find((one) => one.name === "tool.output")?.attributes);
  const content = output.content ?? output.output ?? output.diff;
  const isCut = Object.keys(output).some((key) => key.endsWith("_truncated") && flag(output[key]));
  const cut: MissingReason | undefined = isCut ? { cause: "cut" } : undefined;
  const edits = call.effect === "edit";
  return {
    ...callOf(attributes, { ...call, path: edits ? name(attributes.file_path) : undefined }),
    outcome: out.describeResult(asId(attributes.tool_name), { content, cut, mayBeEmpty: true }),
    diff: (edits && sizeOf(output.diff ?? output.content) > 0) || undefined,
  };
}

/** What a span or an event says, or nothing if its type is new. An event is written when its subject ends. */
export function detailOf(
  type: string,
  record: JsonObject,
  out: FileContext,
): SignalDetail | undefined {
  const attributes = object(record.attributes);
  const isSpan = record.signal === "span";
  const endTime = number(isSpan ? record.endMs : record.timeMs);
  const took = number(attributes.duration_ms);
  const began = endTime === undefined || took === undefined ? undefined : endTime - took;
  const times = { time: isSpan ? number(record.startMs) : began, endTime };
  const success = flag(attributes.success);
  const failed = success === false || object(record.status).code === STATUS_ERROR || undefined;
  const status = statusOfFlag(success === undefined ? failed : failed === true);
  const call = () => callOf(attributes, argumentsOf(attributes, out));
  switch (type) {
    case "user_prompt":
      return promptOf(attributes.prompt, out);
    case "interaction":
      return { ...promptOf(attributes.user_prompt, out), ended: true, endTime, failed };
    case "api_request":
      return { ...requestOf(attributes), ...times, ...signsInEvent(attributes) };
    case "api_refusal":
      // Any other refusal is the request's last word, and has its usage there.
      if (!flag(attributes.server_fallback_hop)) return { kind: "other" };
      return { kind: "declined", request: asId(attributes.request_id) };
    case "api_error":
      return { ...requestOf(attributes), ...times, failed: true };
    case "llm_request":
      return { ...requestOf(attributes), ...times, ...triesOf(record, attributes), failed };
    case "assistant_response": {
      const size = sizeOfText(attributes.response) ?? ABSENT;
      return { kind: "reply", request: asId(attributes.request_id), size };
    }
    case "api_request_body":
      return requestBodyOf(attributes, out);
    case "api_response_body":
      return responseBodyOf(attributes, out);
    case "tool_decision":
    case "tool.blocked_on_user": {
      const { decision, source } = attributes;
      return {
        ...call(),
        approval: { decision: DECISIONS.get(decision), decidedBy: deciderOf(source) },
      };
    }
    case "tool_result": {
      const resultSize = count(attributes.tool_result_size_bytes);
      const outcome = { status, error: name(attributes.error_type), resultSize } as const;
      return { ...call(), ...times, ended: true, outcome };
    }
    case "tool.execution":
      return { ...call(), outcome: { status, error: name(attributes.error_class) } };
    case "tool":
      return { ...toolSpanOf(record, attributes, out), ...times, ended: true };
    case "compaction": {
      // Its `pre_tokens` is far below the context that the requests report, so it is not read.
      const compaction = {
        trigger: name(attributes.trigger),
        tokensAfter: count(attributes.post_tokens),
      };
      return failed ? { kind: "other" } : { kind: "compaction", compaction };
    }
    case "subagent_completed":
      return { kind: "completed", agentType: name(attributes.agent_type) };
    default:
      return IGNORED.has(type) ? { kind: "other" } : undefined;
  }
}
