import { formatDuration, formatNumber, formatUsd } from "../../catalog/says.ts";
import { isUnknown, type Value } from "../../evidence/unknown.ts";
import type { ModelCallRow, SessionRow, ToolCallRow, TurnRow } from "../../tables/rows.ts";
import type { SessionTimeline, TimelineEvent } from "./timeline.ts";

type Tone = "plain" | "ok" | "failed" | "unknown";

type DescriptionPart = string | false | null;

/** An event in words, for a terminal or a page. None of it is escaped. */
interface Description {
  tone: Tone;
  title: string;
  details: string[];
  /** Text from the log, which rows hold only under `--show-content`. */
  content: string[];
}

const present = (parts: DescriptionPart[]) => parts.filter((part): part is string => Boolean(part));

const described = (
  tone: Tone,
  title: string,
  details: DescriptionPart[] = [],
  content: DescriptionPart[] = [],
) => ({
  tone,
  title,
  details: present(details),
  content: present(content),
});

/** A figure, its lower bound, or a question mark: never a zero for what is unknown. */
export function amount(value: Value<number>, format = formatNumber): string {
  if (typeof value === "number") return format(value);
  return value?.atLeast ? `≥${format(value.atLeast)}` : "?";
}

const duration = (seconds: Value<number>): DescriptionPart =>
  typeof seconds === "number" && formatDuration(seconds);

function usage({
  input,
  output,
  usd,
}: Pick<TurnRow, "input" | "output" | "usd">): DescriptionPart[] {
  // No request is empty, so with no input there was no metered one. One that was cut off is not free.
  if (input === 0 || (input === null && output === null)) return [];
  const tokens = `${amount(input)} in, ${amount(output)} out`;
  const cost = amount(usd, formatUsd);
  return [tokens === "? in, ? out" ? "tokens unknown" : tokens, cost !== "?" && cost];
}

const known = (value: Value<string>): DescriptionPart => typeof value === "string" && value;

export const toolOf = ({ tool }: { tool: Value<string> }): string =>
  typeof tool === "string" ? tool : "(unknown tool)";

function retryText(retried: Value<boolean>): string {
  if (isUnknown(retried)) return "retry unknown";
  return retried ? "sent again" : "not sent again";
}

function modelCall(row: ModelCallRow): Description {
  const { purpose, step, failed, responded, retried, growth } = row;
  const name = purpose === "step" ? "request" : `${purpose} request`;
  const took = duration(row.seconds);
  if (responded === false) {
    const next = isUnknown(failed) ? null : retryText(retried);
    return described("failed", `${name} failed`, [row.error, next, took]);
  }
  if (responded !== true) return described("unknown", name, ["outcome unknown", known(row.model)]);
  const change =
    typeof growth === "number"
      ? `context ${growth < 0 ? "-" : "+"}${formatNumber(Math.abs(growth))}`
      : null;
  const [tokens = null] = usage(row);
  const title = step === null ? name : `step ${step}`;
  return described("plain", title, [known(row.model), tokens, change, took]);
}

function repetition({ repeat, resultChanged }: ToolCallRow): DescriptionPart {
  if (repeat !== true) return null;
  if (isUnknown(resultChanged)) return "repeat";
  return resultChanged ? "repeat, new result" : "repeat, same result";
}

function outcomeOf({ failed, finished, exitCode }: ToolCallRow): [Tone, DescriptionPart] {
  if (failed === true) {
    return [
      "failed",
      typeof exitCode === "number" && exitCode !== 0 ? `exit ${exitCode}` : "failed",
    ];
  }
  if (finished === false) return ["unknown", "no result"];
  return isUnknown(failed) ? ["unknown", "outcome unknown"] : ["ok", null];
}

function call(row: ToolCallRow, lastEdit = false): Description {
  const { failed, exitCode } = row;
  const [tone, outcome] = outcomeOf(row);
  return described(
    tone,
    toolOf(row),
    [
      outcome,
      failed === false && isUnknown(exitCode) && "exit code unknown",
      row.error,
      duration(row.seconds),
      repetition(row),
      lastEdit ? "last recorded edit" : row.edited === true && "edit",
    ],
    [row.argumentText, row.resultText && `→ ${row.resultText}`],
  );
}

function turnEnd(row: TurnRow): Description {
  const { turn, ending } = row;
  const details = [duration(row.seconds), ...usage(row)];
  if (ending === "completed") return described("ok", `turn ${turn} completed`, details);
  if (ending === "open") return described("unknown", `turn ${turn} is still open`, details);
  if (typeof ending === "string") {
    return described("failed", `turn ${turn} ended: ${ending}`, details);
  }
  return described("unknown", `turn ${turn}: ending unknown`, details);
}

function session(row: SessionRow): Description {
  const title = `${row.subagent === true ? "subagent" : "session"} ${row.session}`;
  if (row.captured !== true) return described("unknown", title, [row.agent]);
  const unlinked = row.subagent === true && isUnknown(row.spawnCall) && "starting call unknown";
  return described("plain", title, [row.agent, ...usage(row), unlinked]);
}

export function describeEvent(event: TimelineEvent | SessionTimeline): Description {
  switch (event.kind) {
    case "session":
      return session(event.row);
    case "turnStart":
      return described("plain", `turn ${event.row.turn}`);
    case "turnEnd":
      return turnEnd(event.row);
    case "prompt":
      return described("plain", "prompt", [], [event.row.text]);
    case "modelCall":
      return modelCall(event.row);
    case "callStart":
      return described("plain", toolOf(event.row), ["called"], [event.row.argumentText]);
    case "call":
      return call(event.row, event.lastEdit);
    case "approval": {
      const { decision, decidedBy } = event.row;
      const decided = decision === "denied" ? "failed" : "plain";
      const tone = isUnknown(decision) ? "unknown" : decided;
      const title = `${toolOf(event.row)} ${known(decision) || "decision unknown"}`;
      return described(tone, title, [known(decidedBy) && `by ${decidedBy}`]);
    }
    case "compaction": {
      const { trigger, tokensBefore, tokensAfter } = event.row;
      const change = `${amount(tokensBefore)} → ${amount(tokensAfter)}`;
      return described("plain", "compaction", [trigger, change !== "? → ?" && `${change} tokens`]);
    }
    case "error":
      return described("failed", "agent error", [event.row.error]);
    case "loss":
      return described("unknown", "records are missing", [event.row.sign]);
  }
}
