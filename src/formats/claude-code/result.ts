import { stringOf } from "../../builder/content.ts";
import type { ResultEvent } from "../../builder/events.ts";
import { array, asId, count, name, object, statusOfFlag } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { isMissing, type MissingReason } from "../../model/cell.ts";
import { failingCode, passingCode, type ResultKind } from "./exit-code.ts";
import { childSession, type Line } from "./line.ts";
import { MAYBE_DENIED, UNRECORDED_APPROVALS } from "./losses.ts";
import { leadingText, outputOf, savedOutputName } from "./tool-output.ts";

export const HEAD = 40;
const ERROR_HEAD = 600;

const DENIALS = [
  { by: "user", text: /^The user doesn't want to (?:proceed|take this action)/ },
  { by: "hook", text: /^(?:<tool_use_error>)?(?:PreToolUse:\S+ hook |Hook PreToolUse)/ },
  {
    by: "policy",
    text: /^(?:<tool_use_error>)?(?:Permission (?:to|for) |Claude requested permissions|This (?:Bash )?command .*requires? approval|File is .*denied by your permission)/,
  },
];

/** The call was turned down before its tool ran. */
const REFUSAL =
  /^(?:<tool_use_error>(?!Error calling)|InputValidationError|Agent type '.*' not found)/;
const FAILURE = /^(?:<tool_use_error>|The user doesn't want)/;
const INTERRUPTED = "[Request interrupted";
const LAUNCHED = "Async agent launched";

/** The values of `toolDenialKind` that report a decision, and who made it. */
const DENIAL_KINDS = new Map<unknown, string>([
  ["user-rejected", "user"],
  ["permission-rule", "policy"],
  ["automode-blocked", "policy"],
  ["automode-unavailable", "policy"],
]);

const UNFLAGGED: MissingReason = {
  cause: "absent",
  detail: "a result lacks the error flag of its kind",
};

/** What a result tells of the subagent that its call started, or may have. */
export interface Report {
  callId: string | undefined;
  agentId: string | undefined;
  agentType: string | undefined;
  /** How many calls the subagent made, once it has finished. */
  calls: number | undefined;
  failed: boolean;
  /** The subagent has only been started. */
  background: boolean;
}

/** What stands beside a message that holds a result, and who wants to hear of it. */
export interface ResultContext {
  root: string;
  /** The result's structured form, which for a failure is a message. */
  details?: unknown;
  permission?: unknown;
  denialKind?: unknown;
  onReport(report: Report): void;
  onSaved?(name: string, key: string): void;
  /** The WebSearch tool has a model run the provider's hosted search. */
  onSearch(key: string): void;
}

function agentOf(details: JsonObject, content: unknown): string | undefined {
  const last = leadingText(array(content).slice(-1));
  return asId(details.agentId) ?? /(?:^|\n)agentId: (\w+) \(/.exec(last?.tail(1000) ?? "")?.[1];
}

/** Most tools leave the flag out when they succeed, so only other signs can show that it was lost. */
function looksFailed(head: string, details: unknown, call: ResultKind | undefined): boolean {
  const isCommand = call === "command" || call === "search" || call === "lenient";
  return (
    FAILURE.test(head) ||
    (isCommand && failingCode(head) !== undefined) ||
    (textOf(details)?.head(7) === "Error: " && !head.startsWith("Error: "))
  );
}

/** An edit is always confirmed, and a file that is read always has a line or a notice. */
const saidSomething = (call: ResultKind | undefined, details: JsonObject) =>
  call === "edit" || details.type === "text" || /\S/.test(stringOf(details.stdout) ?? "");

/** Who made a decision, by its `source`. */
export function deciderOf(source: unknown): string | undefined {
  if (source === "config") return "policy";
  return name(source)?.startsWith("user") ? "user" : name(source);
}

/** Reads one `tool_result` block, and the decision that let its call run or stopped it. */
export function readResult(block: JsonObject, key: string, line: Line, context: ResultContext) {
  const { content, is_error: flag } = block;
  const [details, permission] = [object(context.details), object(context.permission)];
  const callId = asId(block.tool_use_id);
  const open = line.openCalls.get(callId);
  const call = open?.kind;
  line.openCalls.delete(callId);

  const failed = flag === true;
  const text = leadingText(content);
  const head = text?.head(failed ? ERROR_HEAD : HEAD) ?? "";
  const worded = failed ? DENIALS.find((denial) => denial.text.test(head))?.by : undefined;
  const denier = worded ?? DENIAL_KINDS.get(context.denialKind);
  const denied = denier !== undefined || permission.decision === "reject";
  const refused = denied || (failed && REFUSAL.test(head));
  const unflagged =
    typeof flag !== "boolean" && (flag !== undefined || looksFailed(head, context.details, call));

  const output = outputOf(content, text, head);
  output.status = unflagged ? UNFLAGGED : statusOfFlag(failed);
  if (text?.size === 0) output.mayBeEmpty = !failed && !saidSomething(call, details);
  const event: ResultEvent = line.out.describeResult(open?.tool, output);
  event.key = key;
  event.callId = callId;
  event.exitCode ??= failed || unflagged ? failingCode(head) : passingCode(call, details, text);
  // Only the shell says `false`, so this was a command, though its call is not at hand.
  if (!open && flag === false && event.exitCode === undefined) event.exitCode = { cause: "lost" };
  if (failed && (refused || head.startsWith(INTERRUPTED))) event.exitCode = null;
  if (failed && denied) event.error = "denied";

  const reports = details.agentId !== undefined && details.status !== undefined;
  if (reports || (call === "spawn" && !refused)) {
    const agentId = agentOf(details, content);
    if (agentId !== undefined) event.spawned = childSession(context.root, agentId);
    const calls = count(details.totalToolUseCount);
    const background = details.status === "async_launched" || head.startsWith(LAUNCHED);
    context.onReport({
      callId,
      agentId,
      agentType: name(details.agentType),
      calls,
      failed,
      background,
    });
  }
  line.say({ of: "result", event });
  if (open?.kind === "undeclared" && refused) {
    // Whatever such a tool does, this call of it changed nothing.
    line.say({
      of: "amend",
      event: { table: "toolCalls", key: open.key, facts: { effect: "read" } },
    });
  }
  const saved = savedOutputName(text, head);
  if (saved) context.onSaved?.(saved, key);
  if (open?.tool === "WebSearch" && !failed) context.onSearch(key);

  const filtered = isMissing(event.result) && event.result.cause !== "empty" && !output.cut;
  if (denied || permission.decision === "accept") {
    const decision = denied ? "denied" : "allowed";
    const decidedBy = deciderOf(permission.source) ?? denier;
    line.say({ of: "approval", event: { key, callId, decision, decidedBy } });
  } else if (failed && event.exitCode === undefined && filtered) line.lose(MAYBE_DENIED);
  else if (!refused) line.lose(UNRECORDED_APPROVALS);
}
