import type { Builder } from "../../../builder/builder.ts";
import { filterMark } from "../../../builder/marks.ts";
import type { ToolOutput } from "../../../builder/results.ts";
import type { Tool, ToolTable } from "../../../builder/tools.ts";
import { describeCall, doubtNameless } from "../../../builder/tools.ts";
import { asId, name, object, objects } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { type Text, textOf } from "../../../input/text.ts";
import { EMPTY, type MissingReason } from "../../../model/cell.ts";
import type { Outcome } from "../../../model/facts.ts";
import { allMeaning, words } from "../../declare.ts";
import type { EventDetail, PatchReport } from "../events.ts";
import { blocksOf, isResultBlock, parseJsonText, readMessage, textIn } from "./content.ts";

type CallDetail = EventDetail & { kind: "call" };
type ResultDetail = EventDetail & { kind: "result" };

const each = (names: string, tool: Tool) => allMeaning(words(names), tool);

const SPAWN: Tool = { does: "spawn", cosmetic: ["description"] };
const READ: Tool = { does: "read" };
export const PATCH = "apply_patch";

export const TOOLS: ToolTable = new Map([
  ...each("edit write", { does: "edit", path: "file_path" }),
  ...each("str_replace_editor", { does: "edit", path: "path" }),
  ...each(PATCH, { does: "edit" }),
  ...each("bash pwsh run_code", { does: "command", cosmetic: ["description"] }),
  ...each("terminal_open terminal_send cordis_run", { does: "command" }),
  ...each("subagent ralph spawn_teammate", SPAWN),
  // A workflow may start no subagent at all, and has an event for each one that it does start.
  ...each(
    `read read_image glob grep lsp skill web_fetch web_search todo_write workflow report present
    ask_user_question exit_plan_mode create_goal get_goal update_goal job_kill job_list job_output
    schedule_create schedule_delete schedule_list schedule_update terminal_close terminal_list
    terminal_read terminal_signal session_event_read session_event_search session_event_trace
    session_search session_trace interrupt_agent list_agents list_subagent_models send_message
    followup_task wait_agent team_task_create team_task_get team_task_list team_task_update
    cordis_define cordis_stop cordis_undefine cordis_inspect_list cordis_inspect_query
    cordis_inspect_self list_mcp_resources list_mcp_resource_templates read_mcp_resource`,
    READ,
  ),
]);

/** The tools whose results end in dsh's exit marker. */
export const SHELLS: ReadonlySet<unknown> = new Set(["bash", "pwsh"]);

const TASK_ARGUMENTS = ["prompt", "objective"];
const CHANGE_ARGUMENTS = ["content", "new_string", "new_str", "old_str", "file_text"];
const MOVED = /^\*\*\* Update File: (.+?)\s*\n\*\*\* Move to:/gm;

const MADE_UP_CODES: ReadonlySet<unknown> = new Set(["TOOL_OUTCOME_UNKNOWN", "TOOL_NOT_STARTED"]);
const MADE_UP_ID = "interrupted-tool-result-";

const CUT: MissingReason = { cause: "cut", detail: "dsh kept only part of a long result" };
const SPILLED = " Full formatted result stored at: ";
const SPILL_NOTICE = /(?:^|\n\n)\([^\n]{0,60} Full formatted result stored at: [^\n]*\)$/;
const TRUNCATION = /^\[output truncated; full output: .*\]$|<response clipped>/gm;
/** Any two previews of one text share this much, however long their notices are. */
const SHARED_START = 200;

const STARTED = /^started (subagent|background (?:subagent )?job) (\S+)$/;
const FAILED_SUBAGENT = "Error: subagent run ";
const PATCHED = /^(?:Success\. Updated the following files:|(Patch stopped after) )/;
const EXITED = /(?:^|\n)\[(?:exit code:|shell exited: code) (-?\d+)\]$/;
const STOPPED = /(?:^|\n)\[(?:shell )?(timed out|killed by signal)[^\n]*\](?:\n\[[^\n]*\])?$/;
const MARKER_LENGTH = 200;

function knownTool(tool: string | undefined, args: JsonObject): Tool | undefined {
  if (tool === "str_replace_editor" && args.command === "view") return READ;
  // Each subagent provider is mounted under a name of its own, such as `subagent_fork`.
  return tool?.startsWith("subagent_") ? SPAWN : TOOLS.get(tool ?? "");
}

/** A slice of a text would keep the whole of it in memory. */
const pathsIn = (text: string, pattern: RegExp) =>
  Array.from(text.matchAll(pattern), ([, path = ""]) => structuredClone(path));

/** A shell's result has no error flag for a failed command: its last line tells. */
function shellOutcome(tail: string): Outcome {
  if (tail === "") return { exitCode: EMPTY };
  const marked = tail.endsWith("]");
  const code = marked ? EXITED.exec(tail)?.[1] : undefined;
  const stopped = marked ? STOPPED.exec(tail)?.[1] : undefined;
  if (stopped) {
    const error = stopped === "timed out" ? "TIMEOUT" : "SIGNAL";
    return { status: "error", error, exitCode: code === undefined ? null : Number(code) };
  }
  // No marker means 0, unless a filter may have taken it.
  const lastLine = tail.slice(tail.lastIndexOf("\n") + 1);
  return { exitCode: code ? Number(code) : (filterMark(lastLine) ?? 0) };
}

/** A patch that stops midway has no error flag, and what it had changed by then stays. */
function patchReport(head: string, text: Text): PatchReport | undefined {
  const report = PATCHED.exec(head);
  if (!report) return undefined;
  const whole = text.toString();
  const unsure = /^Outcome unknown:|^ +destination /m.test(whole);
  return { paths: pathsIn(whole, /^[AMD] (.+)$/gm), stopped: report[1] !== undefined, unsure };
}

/** What is left of a long result names a file, which differs between two equal results. */
function cutOf(text: Text, preview: Text): ToolOutput | undefined {
  if (preview.size < text.size) {
    const long = preview.size > 4 * SHARED_START;
    return long ? { cut: CUT, comparable: preview.head(SHARED_START) } : { result: CUT };
  }
  if (!text.includes("[output truncated") && !text.includes("<response clipped>")) return undefined;
  const comparable = text.toString().replace(TRUNCATION, "");
  return comparable.length < text.size ? { cut: CUT, comparable } : undefined;
}

const lacksText = ({ type, text }: JsonObject) => !name(type) || (type === "text" && !textOf(text));

/** Reads the calls and results of one file. */
export class ToolReader {
  readonly #out: Builder;
  /** The tool of each call that awaits its result. */
  readonly #awaited = new Map<unknown, string | undefined>();

  constructor(out: Builder) {
    this.#out = out;
  }

  call(data: JsonObject): CallDetail {
    const tool = asId(data.name);
    const parsed = parseJsonText(data.arguments);
    const args = object(parsed);
    const facts = describeCall(tool, parsed, knownTool(tool, args), this.#out.options);
    doubtNameless(facts, parsed, TASK_ARGUMENTS);
    facts.id = asId(data.subCallId ?? data.callId);
    this.#awaited.set(facts.id, tool);
    if (facts.effect === "edit" && CHANGE_ARGUMENTS.some((key) => key in args)) facts.diff = true;
    const call: CallDetail = { kind: "call", facts, within: asId(data.rootCallId) };
    if (facts.effect === "spawn") call.task = fingerprint(args.prompt);
    if (tool === PATCH) call.moved = pathsIn(`${args.input ?? args.patch ?? parsed}`, MOVED);
    return call;
  }

  result(data: JsonObject): ResultDetail {
    const message = object(data.message);
    // Format 4 drops the wrapper block, and puts its members on the message.
    const holder = objects(message.content).find(isResultBlock) ?? message;
    const callId =
      asId(object(message.source).callId) ??
      asId(holder.toolCallId) ??
      asId(holder.toolUseId) ??
      asId(data.callId);
    const result = this.outcome(callId, holder, data);
    result.diffPath = name(objects(object(data.meta).diffs)[0]?.path);
    result.message = readMessage("tool", message.content, this.#out.options);
    return result;
  }

  /** `holder` has the error flag and the content: a wrapper block, a message or a dispatch event. */
  outcome(callId: string | undefined, holder: JsonObject, data: JsonObject): ResultDetail {
    const tool = this.#awaited.get(callId);
    this.#awaited.delete(callId);
    const error = name(object(data.error).code) ?? name(object(data.error).name);
    if (MADE_UP_CODES.has(error) || asId(object(data.message).id)?.startsWith(MADE_UP_ID)) {
      return { kind: "result", callId, outcome: { madeUp: true }, asShell: {} };
    }
    const failed = error !== undefined || holder.isError === true;
    const healthy = holder.isError === false ? "ok" : undefined;
    const flag = failed ? "error" : healthy;
    const content = blocksOf(holder.content);
    if (!content || content.some(lacksText)) {
      const asShell = failed ? { exitCode: null } : {};
      return { kind: "result", callId, outcome: { status: flag, error }, asShell };
    }

    const text = textIn(content);
    const isSpilled = text.tail(1) === ")" && text.includes(SPILLED);
    const preview = isSpilled ? textOf(text.toString().replace(SPILL_NOTICE, "")) : text;
    const head = preview.head(MARKER_LENGTH);
    // The id of what was started differs between two equal results.
    const [, started, id] = STARTED.exec(head) ?? [];
    const output = {
      status: flag,
      error,
      content,
      comparable: started,
      ...cutOf(text, preview),
    } as const;
    return {
      kind: "result",
      callId,
      outcome: this.#out.describeResult(tool, output),
      flag: tool === undefined ? flag : undefined,
      asShell: failed || started ? { exitCode: null } : shellOutcome(preview.tail(MARKER_LENGTH)),
      child: started === "subagent" ? id : head.startsWith(FAILED_SUBAGENT) || undefined,
      patch: (tool ?? PATCH) === PATCH ? patchReport(head, text) : undefined,
    };
  }
}
