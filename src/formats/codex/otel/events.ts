import type { Builder } from "../../../builder/builder.ts";
import { excerpt, stringOf } from "../../../builder/content.ts";
import { filterMark } from "../../../builder/marks.ts";
import { asId, count, name, object } from "../../../builder/values.ts";
import { type JsonObject, parseJson } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { type Cell, EMPTY, type MissingReason } from "../../../model/cell.ts";
import type { ApprovalFacts, ToolCallFacts, Usage } from "../../../model/facts.ts";
import { words } from "../../declare.ts";
import { outcomeOf } from "../outcome.ts";
import { textsOf } from "../result-text.ts";
import { readScript } from "../script-parser.ts";
import {
  AWAIT_SCRIPT,
  fullName,
  PATCH,
  POLL,
  patchedPaths,
  SCRIPT,
  saysApplied,
} from "../tools.ts";
import { usageFrom } from "../usage.ts";
import { FIXES } from "./scheme.ts";

export interface ExportedCall {
  kind: "call";
  facts: ToolCallFacts;
  /** The files that it patched. */
  paths: string[];
  deniedBy?: string;
  /** The process that it left running, or that it polls. */
  process?: string;
}

/** What an event or a span says, without its content. */
export type ExportDetail =
  | ExportedCall
  | { kind: "start"; provider?: string; version?: string; neverAsks: boolean }
  /** A user, and not Codex itself, began the thread. */
  | { kind: "opened" }
  /** The thread waited for a reviewer. */
  | { kind: "review" }
  | { kind: "prompt"; size?: Cell<number>; text?: string }
  | {
      kind: "request";
      status?: number;
      failed: boolean;
      isRetry: boolean;
      endpoint?: string;
      websocket: boolean;
    }
  | { kind: "usage"; usage: Usage; tier?: string }
  | { kind: "broken" }
  | { kind: "hosted"; type: string }
  | { kind: "decision"; tool?: string; approval: ApprovalFacts }
  /** `calls` is how many calls the script's text shows, where that is certain. */
  | { kind: "script"; calls?: number }
  /** Another thread starts this one, or gives it more to do. */
  | { kind: "task"; parent?: string }
  | { kind: "turn"; input?: number; isReview: boolean }
  | { kind: "compaction" }
  /** It has only a place in the numbering. */
  | { kind: "wait" };

export type ExportNote = ExportDetail & {
  thread: string;
  /** When it began and ended, in whole milliseconds. */
  time: number;
  end: number;
  /** A finer clock, for events of one millisecond. */
  observed?: number;
  model?: string;
  callId?: string;
  sequence?: number;
  machine?: string;
  trace?: string;
  /** Only a result says this of its thread. */
  role?: "root" | "child" | "reviewer";
};

const IGNORED = new Set(
  words(`turn_ttft websocket_connect auth_recovery guardian_probe_comparison
    guardian_assessment sandbox_outcome agent_response skill_invocation`).map(
    (type) => `codex.${type}`,
  ),
);

const CAPPED: MissingReason = { cause: "capped", fix: FIXES.length };
const UNPOLLED: MissingReason = {
  cause: "blind-spot",
  detail: "a command ran on in the background, and no poll saw it end",
  fix: FIXES.rollout,
};
const UNKNOWN_DECISION: MissingReason = {
  cause: "unread",
  detail: "a decision is of an unknown kind",
};

const HOSTED_CALL_ENDS = /^response\.(\w+_call)\.completed$/;
const DECIDERS = new Map([
  ["config", "policy"],
  ["automatedreviewer", "reviewer"],
]);

function decisionOf({ decision, source, call_id }: JsonObject): ApprovalFacts {
  const decider = name(source)?.toLowerCase();
  const approval: ApprovalFacts = {
    callId: asId(call_id),
    decidedBy: DECIDERS.get(decider ?? "") ?? decider,
    decision: UNKNOWN_DECISION,
  };
  if (/^approved/.test(String(decision))) approval.decision = "allowed";
  else if (/^(?:denied|abort)/.test(String(decision))) approval.decision = "denied";
  return approval;
}

function streamEvent(attributes: JsonObject): ExportDetail | undefined {
  if (attributes["error.message"] !== undefined) return { kind: "broken" };
  const type = HOSTED_CALL_ENDS.exec(String(attributes["event.kind"]))?.[1];
  if (type) return { kind: "hosted", type };
  // `response.completed` comes twice: as any event does, with a duration, and then with the counts.
  if (attributes["event.kind"] !== "response.completed" || "duration_ms" in attributes) {
    return undefined;
  }
  const usage = usageFrom({
    input: count(attributes.input_token_count),
    output: count(attributes.output_token_count),
    cacheRead: count(attributes.cached_token_count),
    cacheWrite: count(attributes.cache_write_token_count),
    reasoning: count(attributes.reasoning_token_count),
    total: count(attributes.tool_token_count),
  });
  return { kind: "usage", usage, tier: name(attributes.service_tier) };
}

function toolResult(attributes: JsonObject, out: Builder): ExportDetail {
  const tool = fullName(asId(attributes.tool_name), name(attributes.tool_namespace));
  const text = stringOf(attributes.arguments);
  const args = tool === SCRIPT ? text : (parseJson(text ?? "") ?? text);
  const { cmd, workdir, session_id, chars, input } = object(args);
  const texts = textsOf(attributes.output);
  const [first] = texts;
  if (tool === AWAIT_SCRIPT && "cell_id" in object(args)) return { kind: "wait" };
  // As in a rollout, a script is a call only if it makes none.
  if (tool === SCRIPT) {
    const script = text && !filterMark(text) ? readScript(text) : undefined;
    const isMalformed = !script && first?.includes("SyntaxError");
    const calls = script?.straight ? script.sites.length : undefined;
    if (calls !== 0 && !isMalformed) return { kind: "script", calls };
  }

  const output = outcomeOf(tool, undefined, attributes);
  const success = String(attributes.success);
  // A command that ran is a success whatever its exit code, which only its output has.
  if (success === "true" && tool && output.status !== "error") output.status = "ok";
  if (success === "false" && !output.exitCode) output.status = "error";
  if (tool === SCRIPT && first?.head(20).startsWith("Script failed")) output.status = "error";
  if (first?.tail(40).includes("telemetry preview truncated")) output.cut = CAPPED;
  if (output.process && tool !== POLL) output.exitCode = UNPOLLED;
  output.resultSize = first?.size;
  const facts = { ...out.describeCall(tool, args), ...out.describeResult(tool, output) };
  if (tool === POLL && !chars) facts.effect = "read";
  const patched = facts.status === "ok" && (tool === PATCH || saysApplied(texts));
  return {
    kind: "call",
    facts,
    paths: patched ? patchedPaths(input ?? cmd ?? args, name(workdir)) : [],
    deniedBy: output.deniedBy,
    process: tool === POLL ? asId(session_id) : output.process,
  };
}

/** Gives nothing for an event that bears on no question, and `null` for one that is not known. */
export function eventDetail(attributes: JsonObject, out: Builder): ExportDetail | undefined | null {
  const type = name(attributes["event.name"]) ?? "";
  switch (type) {
    case "codex.conversation_starts":
      return {
        kind: "start",
        provider: name(attributes.provider_name),
        version: name(attributes["app.version"]),
        neverAsks: attributes.approval_policy === "never",
      };
    case "codex.startup_phase":
      return attributes["startup.phase"] === "thread_start_total" ? { kind: "opened" } : undefined;
    case "codex.user_prompt": {
      const prompt = textOf(attributes.prompt);
      const size = prompt && (filterMark(prompt) ?? (prompt.size || EMPTY));
      return { kind: "prompt", size, text: excerpt(prompt, out.options) };
    }
    case "codex.api_request":
    case "codex.websocket_request": {
      const status = count(attributes["http.response.status_code"]);
      const failed = attributes["error.message"] !== undefined || (status ?? 0) >= 400;
      const websocket = type === "codex.websocket_request";
      const isRetry = (count(attributes.attempt) ?? 0) > 0;
      return {
        kind: "request",
        status,
        failed,
        isRetry,
        endpoint: name(attributes.endpoint),
        websocket,
      };
    }
    case "codex.sse_event":
    case "codex.websocket_event":
      return streamEvent(attributes);
    case "codex.tool_decision":
      return {
        kind: "decision",
        tool: asId(attributes.tool_name),
        approval: decisionOf(attributes),
      };
    case "codex.tool_result":
      return toolResult(attributes, out);
    case "codex.agent_communication":
      if (attributes.kind === "followup") return { kind: "task" };
      if (attributes.kind !== "spawn") return undefined;
      return { kind: "task", parent: asId(attributes.sender_thread_id) };
    default:
      return IGNORED.has(type) ? undefined : null;
  }
}
