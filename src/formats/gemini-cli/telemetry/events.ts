import type { Builder } from "../../../builder/builder.ts";
import { excerpt, sizeOf, stringOf } from "../../../builder/content.ts";
import { filterMark } from "../../../builder/marks.ts";
import { type Finish, finishOf } from "../../../builder/providers.ts";
import { array, asId, count, name, number, object, objects } from "../../../builder/values.ts";
import { innerJson } from "../../../input/inner-json.ts";
import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { type Cell, EMPTY, type MissingReason } from "../../../model/cell.ts";
import type {
  ApprovalFacts,
  CompactionFacts,
  MessageFacts,
  ModelCallFacts,
  Purpose,
  ToolCallFacts,
  TurnEnd,
} from "../../../model/facts.ts";
import { usageOf } from "../chat.ts";
import { outputOf, SHELL } from "../tools.ts";

/** What is kept of an event: small, and free of content. */
export type TelemetryDetail =
  | { kind: "prompt"; prompt: MessageFacts }
  | {
      kind: "request";
      purpose?: Purpose;
      isWhole: boolean;
      /** Its last message: a prompt, or the latest calls with their results. */
      prompt: MessageFacts;
      results: ToolCallFacts[];
    }
  | {
      kind: "response";
      call: ModelCallFacts;
      /** The calls that it asks for. Without its text, nothing shows them. */
      asked?: ToolCallFacts[];
      finish?: Finish | MissingReason;
    }
  | { kind: "call"; call: ToolCallFacts; approval?: ApprovalFacts }
  /** Gemini CLI threw the latest response away. */
  | { kind: "discard"; error?: string; retried: boolean }
  | { kind: "compaction"; compaction: CompactionFacts }
  | { kind: "agent-start"; agent?: string }
  | { kind: "agent-finish"; end?: Cell<TurnEnd> }
  | { kind: "system-prompt" }
  | { kind: "span"; operation?: string };

export type TelemetryEvent = TelemetryDetail & {
  key: string;
  time?: number;
  duration?: number;
  /** The id of its prompt, or that of its subagent with a number after `#`. */
  promptId?: string;
  bySubagent?: boolean;
  /** An equal event came in the same millisecond: it is a copy, or a second, equal call. */
  again?: boolean;
};

type AttributeReader = (
  attributes: JsonObject,
  out: Builder<TelemetryEvent>,
) => TelemetryDetail | undefined;

const PURPOSES = new Map<unknown, Purpose>([
  ["main", "step"],
  ["subagent", "step"],
  ["utility_router", "routing"],
  ["utility_compressor", "compaction"],
]);

const AGENT_ENDINGS = new Map<unknown, TurnEnd>([
  ["GOAL", "completed"],
  ["MAX_TURNS", "limit"],
  ["TIMEOUT", "limit"],
  ["ABORTED", "interrupted"],
  ["ERROR", "error"],
  ["ERROR_NO_COMPLETE_TASK_CALL", "error"],
]);

const STATUSES = new Map<unknown, "ok" | "error">([
  ["true", "ok"],
  ["false", "error"],
]);

const DECISIONS = new Map<unknown, "allowed" | "denied">([
  ["accept", "allowed"],
  ["auto_accept", "allowed"],
  ["modify", "allowed"],
  ["reject", "denied"],
]);

const SEARCH_FEE: MissingReason = {
  cause: "unpriced",
  detail: "a search has a fee that is not known",
};
const ANY_DECIDER: MissingReason = {
  cause: "blind-spot",
  detail: "Gemini CLI logs the user's consent and a policy's alike",
};

const FROM_MODEL = '{"role":"model"';

function parsed(value: unknown): unknown {
  const text = textOf(value);
  return text && (innerJson(text) ?? undefined);
}

function purposeOf(role: unknown): Purpose | undefined {
  return PURPOSES.get(role) ?? (name(role)?.startsWith("utility_") ? "other" : undefined);
}

function promptOf(content: unknown, out: Builder<TelemetryEvent>): MessageFacts {
  if (content === undefined) return {};
  return { size: sizeOf(content) || EMPTY, text: excerpt(content, out.options) };
}

/** A request holds the whole history, of which only what follows the model's last message is new. */
const readRequest: AttributeReader = ({ role, request_text }, out) => {
  const history = stringOf(request_text) ?? "";
  const messages = objects(
    parsed(`[${history.slice(Math.max(1, history.lastIndexOf(FROM_MODEL)))}`),
  );
  const calls = objects(objects(messages[0]?.parts).map(({ functionCall }) => functionCall));
  const parts = objects(messages.at(-1)?.parts);
  const starts = parts.flatMap((part, index) => (part.functionResponse ? index : []));
  const results = calls.flatMap(({ id, name: tool, args }, index) => {
    // In older releases a call has no id in the history, and its result is in the same position.
    const isOwn = (at: number, nth: number) => {
      const response = object(parts[at]?.functionResponse);
      if (asId(id)) return asId(response.id) === asId(id);
      return nth === index && starts.length === calls.length && response.name === tool;
    };
    const nth = starts.findIndex(isOwn);
    if (nth < 0) return [];
    const output = outputOf(tool, parts.slice(starts[nth], starts[nth + 1]));
    return { ...out.describeCall(asId(tool), args), ...out.describeResult(asId(tool), output) };
  });
  return {
    kind: "request",
    purpose: purposeOf(role),
    isWhole: history.endsWith("]") && !filterMark(history),
    prompt: promptOf(parts.at(-1)?.text, out),
    results,
  };
};

const readResponse: AttributeReader = (attributes, out) => {
  const body = parsed(attributes.response_text);
  const chunks = objects([body].flat());
  const candidates = chunks.flatMap((chunk) => objects(chunk.candidates));
  const parts = candidates.flatMap(({ content }) => objects(object(content).parts));
  const calls = objects(parts.map(({ functionCall }) => functionCall));
  const { trafficType, promptTokensDetails } = object(chunks.at(-1)?.usageMetadata);
  const audio = objects(promptTokensDetails).find(({ modality }) => modality === "AUDIO");
  const hasText = chunks.length > 0;
  const searched = hasText
    ? candidates.some(({ groundingMetadata }) => object(groundingMetadata).webSearchQueries)
    : attributes.role === "utility_tool";
  // `finish_reasons` says `stop` also where the API gave no reason, or one that it has no word for.
  const reason = hasText
    ? candidates.findLast(({ finishReason }) => finishReason)?.finishReason
    : array(attributes.finish_reasons).findLast((given) => String(given) !== "stop");
  // Releases that name no role stream only the agent's own steps.
  const streamed = Array.isArray(body) ? "step" : "other";
  return {
    kind: "response",
    call: {
      ...usageOf({
        input: attributes.input_token_count,
        tool: attributes.tool_token_count,
        output: attributes.output_token_count,
        cached: attributes.cached_content_token_count,
        thoughts: attributes.thoughts_token_count,
        total: attributes.total_token_count,
      }),
      audioInput: count(audio?.tokenCount),
      unpriced: searched ? SEARCH_FEE : undefined,
      tier: name(trafficType),
      model: name(attributes.model),
      purpose: purposeOf(attributes.role) ?? (hasText ? streamed : undefined),
      outputSize: hasText ? sizeOf(parts) || EMPTY : undefined,
    },
    asked: hasText
      ? calls.map(({ id, name: tool, args }) => ({
          ...out.describeCall(asId(tool), args),
          id: asId(id),
        }))
      : undefined,
    finish: finishOf(name(reason)),
  };
};

const readError: AttributeReader = (attributes) => ({
  kind: "response",
  call: {
    outcome: "failed",
    model: name(attributes.model),
    purpose: purposeOf(attributes.role),
    httpStatus: count(attributes.status_code),
  },
  finish: "error",
});

function approvalOf({ decision, error_type, interactive }: JsonObject): ApprovalFacts | undefined {
  if (error_type === "policy_violation") return { decision: "denied", decidedBy: "policy" };
  if (decision === undefined || decision === null) return undefined;
  const asked = decision === "reject" || decision === "modify" ? "user" : ANY_DECIDER;
  const decidedBy = String(interactive) === "false" ? "policy" : asked;
  return { decision: DECISIONS.get(decision), decidedBy };
}

const readCall: AttributeReader = (attributes, out) => {
  const { function_name, function_args, success, error_type } = attributes;
  const tool = asId(function_name);
  const metadata = object(parsed(attributes.metadata));
  const status = STATUSES.get(String(success));
  const call: ToolCallFacts = {
    ...out.describeCall(tool, parsed(function_args) ?? function_args),
    status,
    error: name(error_type),
    spawned: asId(metadata.agentId),
  };
  if (tool === SHELL) call.exitCode = status === "error" ? null : number(metadata.exitCode);
  if (call.effect === "edit" && typeof call.arguments === "number") call.diff = true;
  return { kind: "call", call, approval: approvalOf(attributes) };
};

/** The event is also logged for a summary that came out longer, and was dropped. */
const readCompaction: AttributeReader = ({ tokens_before, tokens_after }) => {
  const [tokensBefore, tokensAfter] = [count(tokens_before), count(tokens_after)];
  if (Number(tokensAfter) > Number(tokensBefore)) return undefined;
  return { kind: "compaction", compaction: { tokensBefore, tokensAfter } };
};

/** By the event's name, after `gemini_cli.`. */
export const READERS = new Map<string, AttributeReader>(
  Object.entries<AttributeReader>({
    user_prompt: ({ prompt }, out) => ({ kind: "prompt", prompt: promptOf(prompt, out) }),
    api_request: readRequest,
    api_response: readResponse,
    api_error: readError,
    tool_call: readCall,
    chat_compression: readCompaction,
    "chat.content_retry": ({ error_type }) => ({
      kind: "discard",
      error: name(error_type),
      retried: true,
    }),
    "chat.content_retry_failure": () => ({ kind: "discard", retried: false }),
    "agent.start": ({ agent_name }) => ({ kind: "agent-start", agent: name(agent_name) }),
    "agent.finish": ({ terminate_reason }) => ({
      kind: "agent-finish",
      end: AGENT_ENDINGS.get(terminate_reason),
    }),
  }),
);
