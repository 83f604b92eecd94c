import { textSize } from "../../builder/content.ts";
import { array, asId, name, number, object } from "../../builder/values.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import type { Outcome } from "../../model/facts.ts";
import { printed } from "./result-text.ts";
import type { CodexThread } from "./thread.ts";
import { COMMAND, PATCH, SPAWN, within } from "./tools.ts";

/** What Codex tells its interface of a finished call: more exact than what the model is told. */
export interface CallReport {
  tool: string | undefined;
  outcome: Outcome;
  /** What can be told of the arguments, for a call that a script made. */
  args?(): unknown;
  paths?: string[];
  diff?: true;
}

const STATUSES = new Map<unknown, "ok" | "error">([
  ["completed", "ok"],
  ["failed", "error"],
  ["declined", "error"],
  [true, "ok"],
  [false, "error"],
]);

const NEVER_STARTED = -1;

/** In code mode a command is known by its text and folder, since its report holds no more. */
export function commandArguments(cmd: unknown, workdir: unknown, cwd: string | undefined) {
  if (typeof cmd !== "string") return undefined;
  return { cmd, workdir: within(cwd, name(workdir) ?? ".").replace(/(?<=.)\/$/, "") };
}

function folderOf(cwd: unknown): unknown {
  if (typeof cwd !== "string" || !cwd.startsWith("file://")) return cwd;
  const path = cwd.replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, "");
  return path.replace(/(?:%[0-9a-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
}

function command(item: JsonObject, thread: CodexThread): CallReport | undefined {
  if (item.source === "user_shell" || item.source === "unified_exec_interaction") return undefined;
  const code = number(item.exit_code);
  const refused = code === NEVER_STARTED || item.status === "declined";
  const ran = code === undefined ? undefined : "ok";
  const exitCode = refused ? null : code;
  const text = textOf(item.aggregated_output);
  return {
    tool: COMMAND,
    args: () => commandArguments(array(item.command).at(-1), folderOf(item.cwd), thread.cwd),
    outcome: thread.out.describeResult(COMMAND, {
      status: refused ? "error" : ran,
      exitCode,
      ...(text && printed(text)),
    }),
  };
}

function fileChange(item: JsonObject): CallReport {
  const status = STATUSES.get(item.status ?? item.success);
  const changes = Object.entries(object(item.changes)).map(
    ([path, change]) => [path, object(change)] as const,
  );
  const paths = changes.flatMap(([path, { move_path }]) => [path, name(move_path) ?? []].flat());
  const shown = changes.every(([, change]) => textOf(change.unified_diff ?? change.content));
  const result = status && fingerprint(status);
  return {
    tool: PATCH,
    outcome: { status, result, resultSize: textSize(item.stdout) + textSize(item.stderr) },
    args: () => (changes.length > 0 ? item.changes : undefined),
    paths: status === "ok" ? paths : [],
    diff: shown || undefined,
  };
}

function mcpCall(item: JsonObject): CallReport {
  const { server, tool } = isObject(item.invocation) ? item.invocation : item;
  const result = object(item.result);
  const failed = result.Err !== undefined || object(result.Ok ?? result).isError === true;
  const status = failed ? "error" : STATUSES.get(item.status ?? (isObject(result.Ok) || undefined));
  return {
    tool: name(server) && asId(tool) && `mcp__${server}__${tool}`,
    args: () => item.arguments,
    outcome: { status },
  };
}

function agentCall(item: JsonObject): CallReport {
  const spawned = item.tool === SPAWN ? asId(array(item.receiver_thread_ids)[0]) : undefined;
  return { tool: asId(item.tool), outcome: { status: STATUSES.get(item.status), spawned } };
}

function agentActivity(item: JsonObject): CallReport | undefined {
  if (item.kind === "completed") return undefined;
  if (item.kind !== "started") return { tool: undefined, outcome: { status: "ok" } };
  return { tool: SPAWN, outcome: { status: "ok", spawned: asId(item.agent_thread_id) } };
}

type ReportReader = (item: JsonObject, thread: CodexThread) => CallReport | undefined;

/** By the type of the item, or of the event that older releases write in its place. */
export const REPORTS: ReadonlyMap<unknown, ReportReader> = new Map<unknown, ReportReader>([
  ["CommandExecution", command],
  ["exec_command_end", command],
  ["FileChange", fileChange],
  ["patch_apply_end", fileChange],
  ["McpToolCall", mcpCall],
  ["mcp_tool_call_end", mcpCall],
  ["CollabAgentToolCall", agentCall],
  ["SubAgentActivity", agentActivity],
  ["sub_agent_activity", agentActivity],
]);
