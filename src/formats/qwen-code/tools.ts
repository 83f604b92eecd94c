import type { ResultEvent } from "../../builder/events.ts";
import { filterMark } from "../../builder/marks.ts";
import type { Tool, ToolTable } from "../../builder/tools.ts";
import { asId, name, number, object, statusOfFlag } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import type { MissingReason } from "../../model/cell.ts";
import { SAME_RESULT, type ToolCallFacts } from "../../model/facts.ts";
import { allMeaning, words } from "../declare.ts";

const SHELL = "run_shell_command";
const EDIT: Tool = { does: "edit", path: "file_path" };
const READERS = words(`read_file read_many_files zoom_image grep_search search_file_content glob
  list_directory lsp web_fetch web_search todo_write skill ask_user_question enter_plan_mode
  exit_plan_mode list_agents tool_search read_mcp_resource structured_output
  search_memory get_context_remaining get_goal task_list cron_list list_sub_sessions`);

export const TOOLS: ToolTable = new Map<string, Tool>([
  [SHELL, { does: "command", cosmetic: ["description"] }],
  ["edit", EDIT],
  ["replace", EDIT],
  ["write_file", EDIT],
  ["notebook_edit", { does: "edit", path: "notebook_path" }],
  ["save_memory", { does: "edit" }],
  ["agent", { does: "spawn" }],
  ["task", { does: "spawn" }],
  ...allMeaning(READERS, { does: "read" }),
]);

const STATUSES = new Map<unknown, "ok" | "error">([
  ["success", "ok"],
  ["error", "error"],
  ["cancelled", "error"],
]);

/** A tool that the model was not offered at the start is called through `tool_call`. */
export function unbridged(call: JsonObject): JsonObject {
  const { name: tool, arguments: args } = object(call.args);
  return call.name === "tool_call" && tool ? { id: call.id, name: tool, args } : call;
}

export const showsDiff = (input: unknown): true | undefined =>
  (object(input).content ?? object(input).new_string) !== undefined || undefined;

const NO_TRANSCRIPT: MissingReason = {
  cause: "blind-spot",
  detail: "an agent that Qwen Code starts by itself has no transcript",
};

/** What a telemetry event says of how a call went. */
export const outcomeOf = (event: JsonObject): ToolCallFacts => ({
  finished: true,
  status: STATUSES.get(name(event.status)),
  exitCode: asId(event.function_name) === SHELL ? NO_TRANSCRIPT : undefined,
  result: NO_TRANSCRIPT,
  response: NO_TRANSCRIPT,
});

const MARKER_LENGTH = 400;
/** The last lines of a command's result. The process ids are new each time. */
const ENDING = /\nExit Code: (\S+)\nSignal: .*\n(?:Background PIDs: .*\n)?Process Group PGID: .*/g;
const BACKGROUND = /^Background shell started/;
const UNCHANGED = /^(?:\[File|Wasted call — file) [^\n]* unchanged since (?:it was )?last read/;
const SHORTENED = /^(?:Tool o|O)utput (?:was )?too large|^<persisted-output>/;

/** `callResult` is the record's `toolCallResult`, which has no status in a subagent's file. */
export function resultOf(functionResponse: JsonObject, callResult: JsonObject): ResultEvent {
  const { error, output } = object(functionResponse.response);
  const content = error ?? output;
  const start = textOf(content)?.head(MARKER_LENGTH) ?? "";
  const shown = content === undefined ? undefined : statusOfFlag(error !== undefined);
  const result: ResultEvent = {
    callId: asId(functionResponse.id ?? callResult.callId),
    status: callResult.status === undefined ? shown : STATUSES.get(callResult.status),
    content,
    result: SHORTENED.test(start) ? { cause: "cut" } : undefined,
  };
  if (UNCHANGED.test(start)) result.result = SAME_RESULT;
  // A command that was called through `tool_call` has that name here.
  const { exitCode } = object(callResult.resultDisplay);
  if (asId(functionResponse.name) !== SHELL && exitCode === undefined) return result;
  const text = textOf(content)?.toString() ?? "";
  const written = [...text.matchAll(ENDING)].at(-1)?.[1];
  const wasRefused = result.status === "error" && text !== "" && !filterMark(text);
  const hasNoCode = written !== undefined || wasRefused || BACKGROUND.test(start);
  result.exitCode = number(exitCode ?? written) ?? (hasNoCode ? null : undefined);
  result.comparable = text.replace(ENDING, "");
  return result;
}
