import type { ResultEvent } from "../../builder/events.ts";
import { type MarkFinder, markOn } from "../../builder/marks.ts";
import type { Tool, ToolTable } from "../../builder/tools.ts";
import { asId, name, number, object, statusOfFlag } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import type { MissingReason } from "../../model/cell.ts";
import { allMeaning, words } from "../declare.ts";

export const SPAWN = "sessions_spawn";

const READERS = words(`read grep find ls process web_search web_fetch memory_search memory_get image
  view_image pdf message agents_list sessions_list sessions_history sessions_yield session_status subagents
  tool_search tool_describe update_plan`);

export const TOOLS: ToolTable = new Map<string, Tool>([
  ["exec", { does: "command" }],
  ["bash", { does: "command" }],
  ["edit", { does: "edit", path: "path" }],
  ["write", { does: "edit", path: "path" }],
  ["apply_patch", { does: "edit" }],
  [SPAWN, { does: "spawn" }],
  ...allMeaning(READERS, { does: "read" }),
]);

const FAILURES = new Set<unknown>(
  words(`error failed failure timeout timed_out blocked denied forbidden unavailable
    approval-unavailable disabled aborted cancelled canceled killed invalid`),
);
const NOT_OVER = new Set<unknown>(["running", "approval-pending"]);
const MADE_UP = "[openclaw] missing tool result";

/** OpenClaw's own test. Older releases leave `isError` false whatever the details say. */
function hasFailed({ ok, success, status, error, timedOut }: JsonObject): boolean {
  if (ok === false || success === false || timedOut === true || error) return true;
  return FAILURES.has(name(status)) && ok !== true && success !== true;
}

/** OpenClaw stores a secret as its first six and last four characters, or a short one as stars. */
const SHORTENED_SECRET =
  /(?<![\w…])[\w+/.-]{6}…[\w+/=.-]{4}(?![\w…])|(?:[=:]|Bearer) ?["']?\*{3}(?![\w*])/;
const MASKED: MissingReason = { cause: "redacted", detail: "OpenClaw shortened a secret in it" };

export const findMark: MarkFinder = (text) =>
  (text.includes("…") || text.includes("***")) && SHORTENED_SECRET.test(String(text))
    ? MASKED
    : markOn(text);

/** Tools that may ask a model of their own. Their result then names it. */
const MAY_ASK_MODEL =
  /^(?:image|view_image|pdf|tts|llm-task|code_execution|\w+_generate|(?:web|x)_search)$/;

export const askedModel = (tool: unknown, { model, provider }: JsonObject): boolean =>
  MAY_ASK_MODEL.test(String(tool)) && (tool === "tts" ? provider : model) !== undefined;

export function resultOf(message: JsonObject, tool: unknown): ResultEvent {
  const { content, isError } = message;
  const details = object(message.details);
  // What `process` reports is the outcome of the command that it looked at.
  const exitCode = tool === "process" ? undefined : number(details.exitCode);
  const status = tool !== "process" && hasFailed(details) ? "error" : statusOfFlag(isError);
  const isCommand = TOOLS.get(String(tool))?.does === "command";
  const hasNoCode = status === "error" || NOT_OVER.has(name(details.status));
  const text = textOf(object(Array.isArray(content) && content[0]).text);
  return {
    callId: asId(message.toolCallId),
    tool: asId(tool),
    status,
    exitCode: exitCode ?? (isCommand && hasNoCode ? null : undefined),
    content,
    details,
    cut: object(details.truncation).truncated ? { cause: "cut" } : undefined,
    madeUp: (isError === true && text?.head(MADE_UP.length) === MADE_UP) || undefined,
    spawned: tool === SPAWN && status === "ok" ? asId(details.childSessionId) : undefined,
  };
}
