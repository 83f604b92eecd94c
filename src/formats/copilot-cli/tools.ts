import { stringOf } from "../../builder/content.ts";
import type { ResultEvent } from "../../builder/events.ts";
import type { Tool, ToolTable } from "../../builder/tools.ts";
import { asId, number, object, statusOfFlag } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { allMeaning, words } from "../declare.ts";

const SHELLS = ["bash", "powershell"];
const READERS = [
  ...words(`view grep rg glob lsp web_fetch web_search report_intent update_todo sql ask_user skill
    task_complete exit_plan_mode store_memory fetch_copilot_cli_documentation read_agent
    list_agents`),
  ...SHELLS.flatMap((shell) => words("read write stop list").map((verb) => `${verb}_${shell}`)),
];

export const TOOLS: ToolTable = new Map<string, Tool>([
  ...allMeaning(SHELLS, { does: "command", cosmetic: ["description"] }),
  ["edit", { does: "edit", path: "path" }],
  ["create", { does: "edit", path: "path" }],
  ["apply_patch", { does: "edit" }],
  ["task", { does: "spawn" }],
  ...allMeaning(READERS, { does: "read" }),
]);

const MARKER_LENGTH = 400;
/** The shell's number rises with each command, so it is no part of the result. */
const EXIT_MARKER = /<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>$/;
const RUNS_ON = /<command [^<>]*(?:shellId|sessionId): ([\w-]+)[^<>]*>$/;
/** What is left names a file of its own, so that even equal results differ. */
const SAVED_APART = "Output too large to read at once";

const endOf = (data: JsonObject) => textOf(object(data.result).content)?.tail(MARKER_LENGTH) ?? "";

/** The shell of a command that had not ended when its call returned. */
export const shellLeftRunning = (data: JsonObject) => RUNS_ON.exec(endOf(data))?.[1];

export const exitCodeIn = (data: JsonObject) =>
  number(object(data.shellExecution).exitCode ?? EXIT_MARKER.exec(endOf(data))?.[1]);

export function resultOf(data: JsonObject, tool: string | undefined): ResultEvent {
  const { success } = data;
  const content = object(data.result).content ?? object(data.error).message;
  const isCommand = tool === undefined || SHELLS.includes(tool);
  const hasNoCode = success === false || shellLeftRunning(data) !== undefined;
  return {
    callId: asId(data.toolCallId),
    status: typeof success === "boolean" ? statusOfFlag(!success) : undefined,
    content,
    result:
      textOf(content)?.head(SAVED_APART.length) === SAVED_APART ? { cause: "cut" } : undefined,
    ...(isCommand && {
      exitCode: exitCodeIn(data) ?? (hasNoCode ? null : undefined),
      comparable: stringOf(content)?.replace(EXIT_MARKER, ""),
    }),
  };
}
