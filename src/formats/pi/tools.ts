import { blocksOf } from "../../builder/content.ts";
import type { ResultEvent } from "../../builder/events.ts";
import { markOn } from "../../builder/marks.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import type { ToolTable } from "../../builder/tools.ts";
import { asId, object, objects, statusOfFlag } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { ABSENT, type Cell, type MissingReason } from "../../model/cell.ts";

export const TOOLS: ToolTable = new Map([
  ["read", { does: "read" }],
  ["grep", { does: "read" }],
  ["find", { does: "read" }],
  ["ls", { does: "read" }],
  ["bash", { does: "command" }],
  ["powershell", { does: "command" }],
  ["edit", { does: "edit", path: "path" }],
  ["write", { does: "edit", path: "path" }],
  // A script acts only through other tools, and its result lists those calls.
  ["codemode", { does: "read" }],
  // The extension that pi ships as an example. Its children keep no session file.
  ["subagent", { does: "spawn" }],
]);

const MARKER_LENGTH = 400;
const EXIT_MARKER = /(?:^|\n)Command exited with code (-?\d+)$/;
/** The path is new each time, so it is no part of the result. */
const CUT_MARKER = /\n\[Showing [^\n]*Full output: [^\n]*\](?=\n\nCommand [^\n]*$|$)/;

const NESTED: MissingReason = {
  cause: "blind-spot",
  detail: "pi records no result or time for a call that another tool made",
};
const NESTED_STATUSES = new Map<unknown, "ok" | "error">([
  ["ok", "ok"],
  ["error", "error"],
]);

function exitCodeOf(tool: unknown, failed: unknown, output: unknown): Cell<number> | undefined {
  if (asId(tool) === undefined) return ABSENT;
  if (TOOLS.get(String(tool))?.does !== "command" || typeof failed !== "boolean") return undefined;
  if (!failed) return 0;
  const text = textOf(output);
  const code = EXIT_MARKER.exec(text?.tail(MARKER_LENGTH) ?? "")?.[1];
  if (code !== undefined) return Number(code);
  // Aborted, timed out or never started, a command has no code.
  return text?.size ? (markOn(text) ?? null) : undefined;
}

export function resultOf(message: JsonObject, tool: unknown): ResultEvent {
  const { content, isError } = message;
  const details = object(message.details);
  const last = textOf(blocksOf(content).at(-1)?.text);
  const isCut =
    object(details.truncation).truncated || CUT_MARKER.test(last?.tail(MARKER_LENGTH) ?? "");
  return {
    callId: asId(message.toolCallId),
    tool: asId(tool),
    status: statusOfFlag(isError),
    exitCode: exitCodeOf(tool, isError, last),
    content,
    details,
    ...(isCut && { cut: { cause: "cut" }, comparable: last?.toString().replace(CUT_MARKER, "") }),
  };
}

/** The calls that a tool made while it ran. */
export function readNestedCalls(nested: JsonObject, session: SessionBuilder): void {
  for (const call of objects(nested.calls)) {
    const status = NESTED_STATUSES.get(call.status);
    session.call({
      id: asId(call.id),
      tool: asId(call.name),
      input: call.arguments,
      arguments: call.argumentsBytes === undefined ? undefined : { cause: "cut" },
      diff: call.arguments !== undefined || undefined,
      finished: call.status === "unfinished" ? NESTED : true,
      status,
      exitCode: exitCodeOf(call.name, status && status === "error", call.error),
      result: NESTED,
      endTime: NESTED,
    });
  }
  if (nested.complete !== false) return;
  session.lose({
    cause: "blind-spot",
    evidence: "tool-name",
    detail: "pi kept only part of the calls that a script made",
    tables: ["toolCalls", "edits"],
  });
}
