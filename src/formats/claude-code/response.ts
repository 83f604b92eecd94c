import { sizeOfData, stringOf, textSize } from "../../builder/content.ts";
import type { CallEvent } from "../../builder/events.ts";
import { filterMark } from "../../builder/marks.ts";
import { DECLINED, isKnownPass, splitPasses } from "../../builder/passes.ts";
import { doubtNameless } from "../../builder/tools.ts";
import {
  array,
  asId,
  count,
  name,
  number,
  object,
  objects,
  statusOfFlag,
} from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { EMPTY, type MissingReason } from "../../model/cell.ts";
import type { ModelCallFacts } from "../../model/facts.ts";
import { kindOfCommand, type ResultKind } from "./exit-code.ts";
import { blockKey, type Line } from "./line.ts";
import { NAMELESS_RESPONSE, UNREADABLE_MESSAGE } from "./losses.ts";
import { leadingText } from "./tool-output.ts";
import { METERED_HOSTED, TOOLS } from "./tools.ts";
import { unmetered, usageOf } from "./usage.ts";

/** The model of a reply that the client made up, to report an error or to end a turn. */
export const SYNTHETIC = "<synthetic>";

export const PROSE = new Set<unknown>(["text", "thinking", "redacted_thinking"]);
const NEW_CONTENT = ["new_string", "content", "edits", "new_source"];

const HOSTED_FEE: MissingReason = {
  cause: "unpriced",
  detail: "a hosted tool has a fee of its own",
};
const OVERWRITTEN: MissingReason = {
  cause: "contradictory",
  detail: "the lines of a response give the usage of different passes",
};

/** The key of a pass before a request's last. A line that reports a fallback names the request too. */
export const passKey = (request: string, index = 0): string => `${request}/${index}`;

function kindOfCall(tool: string, declared: boolean, input: JsonObject): ResultKind {
  const does = TOOLS.get(tool)?.does;
  if (does === "command") return kindOfCommand(stringOf(input.command) ?? "");
  if (does === "spawn" || does === "edit") return does;
  return declared ? "other" : "undeclared";
}

function readCall(block: JsonObject, key: string, response: string | undefined, line: Line): void {
  const [id, tool, input] = [asId(block.id), asId(block.name), object(block.input)];
  const call = line.out.describeCall(tool, block.input);
  const event: CallEvent & { key: string } = {
    key,
    id,
    tool,
    response,
    effect: call.effect,
    path: call.path,
    arguments: call.arguments,
    argumentText: call.argumentText,
    argumentMatches: call.argumentMatches,
  };
  doubtNameless(event, block.input, ["prompt"]);
  const kind = kindOfCall(tool ?? "", event.effect !== undefined, input);
  if (kind === "edit" && NEW_CONTENT.some((argument) => argument in input)) event.diff = true;
  if (id !== undefined && tool !== undefined) line.openCalls.set(id, { key, tool, kind });
  line.say({ of: "call", event });
}

/** The result of a hosted tool is a block of the response itself. */
function readHostedResult(block: JsonObject, key: string, line: Line): void {
  const { content, tool_use_id: callId } = block;
  const { type, error_code, return_code } = object(content);
  const outcome = line.out.describeResult(line.openCalls.get(callId)?.tool, {
    content,
    status: statusOfFlag(block.is_error === true || String(type).endsWith("_error")),
    error: name(error_code),
    exitCode: number(return_code),
  });
  line.openCalls.delete(callId);
  line.say({ of: "result", event: { ...outcome, key, callId: asId(callId) } });
}

/** Reads the blocks of one line, and sums up what they mean for their response. */
function readBlocks(
  { content, stop_reason }: JsonObject,
  response: string | undefined,
  line: Line,
) {
  const found = { size: textSize(content), called: false, hosted: "", declined: false };
  // A filter may have put one text in the place of the blocks, and so of the calls.
  const isProse = () => found.size > 0 && stop_reason !== "tool_use" && !filterMark(content);
  if (!Array.isArray(content) && !isProse()) line.lose(UNREADABLE_MESSAGE);
  let index = 0;
  for (const value of array(content)) {
    const block = object(value);
    const type = name(block.type);
    if (PROSE.has(type)) found.size += textSize(block.text ?? block.thinking);
    else if (type === "tool_use" || type === "server_tool_use" || type === "mcp_tool_use") {
      readCall(block, blockKey(line, index++), response, line);
      found.size += textSize(block.name) + sizeOfData(block.input);
      if (type === "tool_use") found.called = true;
      else if (type === "server_tool_use") found.hosted = asId(block.name) ?? type;
    } else if (type === undefined) line.lose(UNREADABLE_MESSAGE);
    else if (type.endsWith("_tool_result")) readHostedResult(block, blockKey(line, index++), line);
    else if (type === "fallback") found.declined = true;
    else if (type === "compaction") line.say({ of: "compaction", event: { trigger: "auto" } });
    else line.unread(type, "assistant/", ["toolCalls", "edits"]);
  }
  return found;
}

/** The response's own usage, and the model calls that the server made for it besides. */
function readUsages(message: JsonObject, found: ReturnType<typeof readBlocks>, line: Line) {
  const { latest } = line;
  const usage = object(message.usage);
  const stopped = latest.stop !== undefined;
  const step = usageOf(usage, stopped, line.foreign);
  const passes = objects(usage.iterations);
  for (const pass of passes) {
    if (!isKnownPass(pass)) line.unread(pass.type, "usage.iterations/", ["modelCalls"]);
  }
  const split = (passes.length > 1 || step.input === 0) && splitPasses(message, step);
  if (split) {
    const { cacheWrite } = split.step;
    if ((latest.earlyWrites ?? 0) > Number(cacheWrite)) split.step.cacheWrite = OVERWRITTEN;
    return split;
  }
  if (!stopped) latest.earlyWrites = count(step.cacheWrite);
  const others: ModelCallFacts[] = [];
  if (found.declined) others.push(unmetered(DECLINED));
  else if (found.hosted === "advisor") {
    // One pass asks, and one advises.
    latest.advised = (latest.advised ?? 0) + 1;
    while (others.length < 2 * latest.advised) others.push(unmetered({ purpose: "other" }));
  } else if (found.hosted && !stopped) others.push(unmetered({ purpose: "other" }));
  return { step, others };
}

interface ResponseIds {
  id: string | undefined;
  request: string | undefined;
}

/** Reads one line of a model's response. Returns whether it asks the client to run a tool. */
export function readResponse(message: JsonObject, ids: ResponseIds, line: Line, cost?: number) {
  const { id, request = id } = ids;
  const found = readBlocks(message, id, line);
  if (id === undefined || request === undefined) {
    line.lose(NAMELESS_RESPONSE);
    return found.called;
  }
  if (line.latest.id !== id) line.latest = { id, size: 0 };
  const { latest } = line;
  latest.size += found.size;
  const outputSize = latest.size || EMPTY;
  const [stop, output] = [name(message.stop_reason), count(object(message.usage).output_tokens)];
  const repeats = latest.metered && stop === latest.stop && output === latest.output;
  if (repeats && !found.hosted && !found.declined) {
    line.say({ of: "amend", event: { table: "modelCalls", key: id, facts: { outputSize } } });
    return found.called;
  }
  latest.stop = stop;
  latest.output = output;

  const { step, others } = readUsages(message, found, line);
  others.forEach((pass, index) => {
    const key = passKey(request, index);
    line.say({ of: "response", event: { ...pass, key, origin: key } });
  });
  if (found.hosted && !METERED_HOSTED.includes(found.hosted)) step.unpriced = HOSTED_FEE;
  step.model = name(message.model);
  step.outputSize = outputSize;
  latest.metered = typeof step.input === "number" && step.model !== undefined;
  step.cost = cost;
  step.origin = id;
  line.say({ of: "response", event: Object.assign(step, { key: id }) });
  return found.called;
}

/** The last attempt at a request, which a made-up reply reports as failed. */
export function finalFailure(message: JsonObject, status: unknown): ModelCallFacts {
  const stated = /^API Error: (\d{3})\b/.exec(leadingText(message.content)?.head(16) ?? "");
  return { outcome: "failed", retried: false, httpStatus: count(status ?? stated?.[1]) };
}
