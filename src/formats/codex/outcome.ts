import { filterMark } from "../../builder/marks.ts";
import { array, asId, object } from "../../builder/values.ts";
import { type JsonObject, parseJson } from "../../input/json.ts";
import { type Text, textOf } from "../../input/text.ts";
import { EMPTY, type MissingReason } from "../../model/cell.ts";
import type { Outcome, ToolCallFacts } from "../../model/facts.ts";
import { type CodexOutput, HEAD, printed, readFailure, readRun, textsOf } from "./result-text.ts";
import { PATCH, SPAWN, TOOLS } from "./tools.ts";

const NO_FLAG: MissingReason = {
  cause: "blind-spot",
  detail: "this tool's result has no error flag",
};
const ON_THE_SERVER: MissingReason = {
  cause: "blind-spot",
  detail: "a hosted tool's result is not logged",
};
const NOT_TEXT: MissingReason = { cause: "blind-spot", detail: "a result is not text" };

/** How the results of Codex's other tools begin when all went well. */
const SUCCESS = /^(?:[{[]|Plan updated|attached local image)/;

const NO_SUCH_TOOL = /^unsupported (?:custom tool )?call: /;
const TIMING = /^Wall time: .*\nOutput:\n?/;

const HOSTED_STATUSES = new Map<unknown, "ok" | "error">([
  ["completed", "ok"],
  ["failed", "error"],
]);

export function hostedOutcome(status: unknown): ToolCallFacts {
  return { finished: true, status: HOSTED_STATUSES.get(status) ?? NO_FLAG, result: ON_THE_SERVER };
}

function ofCommand(text: Text, reported: Outcome | undefined): CodexOutput {
  if (reported?.status === "ok" && typeof reported.result === "number" && reported.resultSize) {
    return { ...reported };
  }
  const output = readRun(text) ?? readFailure(text) ?? printed(text);
  if (reported?.status === undefined) return output;
  return { ...output, status: reported.status, exitCode: reported.exitCode };
}

function ofPatch(text: Text, reported: Outcome | undefined): CodexOutput {
  const run = readRun(text);
  if (run && run.exitCode !== 0) run.status = "error";
  const output = run ?? readFailure(text) ?? printed(text);
  return { ...output, status: reported?.status ?? output.status, exitCode: undefined };
}

function statusByForm(tool: string, text: Text): Outcome["status"] {
  if (!TOOLS.has(tool)) return NO_FLAG;
  const head = text.head(HEAD);
  if (head.startsWith("{")) return "ok";
  // A spawn answers in JSON, and gives the reason for a refusal in plain words.
  if (tool === SPAWN) return filterMark(text) ?? "error";
  return SUCCESS.test(head) ? (filterMark(head) ?? "ok") : NO_FLAG;
}

function ofOther(tool: string, texts: readonly Text[], reported?: Outcome): CodexOutput {
  const joined = (texts.length === 1 && texts[0]) || textOf(texts.join("\n"));
  const timing = TIMING.exec(joined.head(HEAD))?.[0];
  const whole = timing ? joined.after(timing) : joined;
  const failure = reported?.status === "ok" ? undefined : readFailure(whole);
  // Another tool's own words may look like a failure of Codex's, but hardly like a refusal.
  const trusted =
    TOOLS.has(tool) || failure?.deniedBy || failure?.madeUp || NO_SUCH_TOOL.test(whole.head(HEAD));
  if (failure && trusted) return { ...failure, exitCode: undefined };
  const child = tool === SPAWN ? asId(object(parseJson(whole.toString())).agent_id) : undefined;
  const status = reported?.status ?? statusByForm(tool, whole);
  return { status, spawned: reported?.spawned ?? child, ...printed(whole) };
}

/** What a call's output says, together with its report if one came first. */
export function outcomeOf(
  tool = "",
  reported: Outcome | undefined,
  { output, status }: JsonObject,
): CodexOutput {
  const texts = textsOf(output);
  const [text] = texts;
  if (text?.size) {
    const isCommand = TOOLS.get(tool)?.does === "command" || reported?.exitCode !== undefined;
    if (isCommand) return ofCommand(text, reported);
    return tool === PATCH ? ofPatch(text, reported) : ofOther(tool, texts, reported);
  }
  if (array(output).length > 0 || status === "completed") {
    return { status: reported?.status ?? (TOOLS.has(tool) ? "ok" : NO_FLAG), result: NOT_TEXT };
  }
  const lack = output === undefined ? undefined : EMPTY;
  // A patch's report does not hold its text, and so cannot be compared with another's output.
  const result = tool === PATCH ? undefined : reported?.result;
  return { ...reported, status: reported?.status ?? lack, result: result ?? lack };
}
