import type { FileContext } from "../../builder/file-context.ts";
import type { ToolOutput } from "../../builder/results.ts";
import type { Tool, ToolTable } from "../../builder/tools.ts";
import { asId, name, number, object, objects, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { allMeaning, words } from "../declare.ts";

const EDIT: Tool = { does: "edit", path: "filePath" };
const READERS =
  words(`read list glob grep lsp webfetch websearch codesearch todoread todowrite skill
  question plan_enter plan_exit batch invalid`);

export const TOOLS: ToolTable = new Map<string, Tool>([
  ["bash", { does: "command", cosmetic: ["description"] }],
  ["edit", EDIT],
  ["multiedit", EDIT],
  ["write", EDIT],
  ["patch", { does: "edit" }],
  ["apply_patch", { does: "edit" }],
  ["task", { does: "spawn" }],
  ...allMeaning(READERS, { does: "read" }),
]);

const STATUSES = new Map<unknown, "ok" | "error">([
  ["completed", "ok"],
  ["error", "error"],
]);
/** What OpenCode writes on a call that was under way when its response stopped. */
const ABORTED = "Tool execution aborted";

/** A part of the type `tool`, without its content. */
export function callOf(part: JsonObject, out: FileContext) {
  const { status, input, metadata, time: times } = object(part.state);
  const { start, end, compacted } = object(times);
  const tool = asId(part.tool);
  const isOver = status !== "pending" && status !== "running";
  const outcome = isOver ? out.describeResult(tool, outputOf(part)) : undefined;
  const files =
    tool === "apply_patch" && outcome?.status === "ok" ? objects(object(metadata).files) : [];
  return {
    key: asId(part.id),
    start: time(start),
    end: time(end),
    /** When its result was cleared from the context. */
    pruned: time(compacted),
    facts: {
      // The arguments of a pending call are still on their way.
      ...out.describeCall(tool, status === "pending" ? undefined : input),
      id: asId(part.callID),
      diff: (object(input).content ?? object(input).newString) !== undefined || undefined,
      spawned: tool === "task" ? asId(object(metadata).sessionId) : undefined,
    },
    outcome,
    patched: files.flatMap(({ filePath, movePath }) =>
      [name(filePath) ?? [], name(movePath) ?? []].flat(),
    ),
  };
}

function outputOf({ tool, state }: JsonObject): ToolOutput {
  const { status: written, output, error, metadata } = object(state);
  const { exit, outputPath, sessionId } = object(metadata);
  // A call with an unknown name or bad arguments is handed to the tool `invalid`, which succeeds.
  const status = tool === "invalid" ? "error" : STATUSES.get(written);
  const hasNoCode = exit === null || status === "error";
  return {
    status,
    exitCode: number(exit) ?? (tool === "bash" && hasNoCode ? null : undefined),
    content: output ?? error,
    mayBeEmpty: tool === "bash",
    // What is left of a long result names a file of its own, so that even equal results differ.
    result: outputPath === undefined ? undefined : { cause: "cut" },
    madeUp: name(error) === ABORTED || undefined,
    spawned: tool === "task" ? asId(sessionId) : undefined,
  };
}
