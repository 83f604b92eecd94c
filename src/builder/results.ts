import { fingerprint } from "../input/fingerprint.ts";
import { innerJson } from "../input/inner-json.ts";
import { isObject, type JsonObject } from "../input/json.ts";
import { type Cell, EMPTY, type MissingReason } from "../model/cell.ts";
import type { Outcome } from "../model/facts.ts";
import { excerpt, fingerprintOf, onlyText, sizeOf } from "./content.ts";
import { filterMark } from "./marks.ts";
import { matchesIn } from "./patterns.ts";
import { fieldsOfRepr, PYTHON_REPR } from "./python-repr.ts";
import type { ReadOptions, Tool } from "./tools.ts";
import { number } from "./values.ts";

/** What a tool returned, as a reader finds it. Any other fact of the outcome may be given too. */
export interface ToolOutput extends Outcome {
  /** A text, content blocks or any JSON value. */
  content?: unknown;
  /** The content without what the agent adds to it, such as a duration, where the two differ. */
  comparable?: unknown;
  /** Structured data that came with the content. */
  details?: unknown;
  /** The writer cut the content short. */
  cut?: MissingReason;
  /** The tool may really return nothing, so empty content is no sign that it was taken out. */
  mayBeEmpty?: boolean;
}

/** MCP's flag, as it is on the wire, in Python, and in .NET and Go. */
const MCP_FLAGS = ["isError", "is_error", "IsError"];
/** Keys under which frameworks and MCP wrap what a tool returned. */
const WRAPPERS = [
  "result",
  "output",
  "response",
  "value",
  "content",
  "structuredContent",
  "metadata",
];
const MOST_WRAPPERS = 2;
const OPENING = 48;
const EXIT_CODE_KEYS = ["exit_code", "exitCode", "exit_status", "returncode", "return_code"];
const isSet = (value: unknown) => Boolean(value) && (!Array.isArray(value) || value.length > 0);
const isFalse = (value: unknown) => value === false;

/** Keys by which tools often report a failure of their own, and the values that would be one. */
const SIGNS_OF_FAILURE = new Map<string, (value: unknown) => boolean>([
  ...EXIT_CODE_KEYS.map((key) => [key, (value: unknown) => Boolean(number(value))] as const),
  ...["error", "errors", "error_message", "errorMessage"].map((key) => [key, isSet] as const),
  ["success", isFalse],
  ["ok", isFalse],
  ["status", (value) => typeof value === "string" && /^(?:error|fail)/i.test(value)],
]);

function unexplained(key: string, tool: string | undefined): MissingReason {
  const setting = EXIT_CODE_KEYS.includes(key) ? "exitCode" : "error";
  return {
    cause: "unexplained",
    detail: `a call's status is healthy, and \`${key}\` in its result may say that it failed`,
    setting: `${setting}: ${key}`,
    hint: tool,
  };
}

function dataIn(content: unknown): JsonObject | undefined {
  const text = onlyText(content);
  const head = text?.head(OPENING).trimStart() ?? "";
  if (text && PYTHON_REPR.test(head)) return fieldsOfRepr(text.toString());
  const value = text && head.startsWith("{") ? innerJson(text) : content;
  return isObject(value) ? value : undefined;
}

/** The object that a result is, and those that it wraps. */
function layersOf(content: unknown, depth = 0): JsonObject[] {
  const data = dataIn(content);
  if (!data) return [];
  const wrapped = depth < MOST_WRAPPERS ? WRAPPERS.filter((key) => data[key]) : [];
  return [data, ...wrapped.flatMap((key) => layersOf(data[key], depth + 1))];
}

/**
 * Whether a key and its value look like a report of failure. That raises a doubt, and proves
 * nothing.
 */
export const mayMeanFailure = (key: string, value: unknown): boolean =>
  MCP_FLAGS.includes(key) ? value === true : (SIGNS_OF_FAILURE.get(key)?.(value) ?? false);

/** Holds a status against what the tool itself says in its result. */
function checkStatus(outcome: Outcome, data: JsonObject, tool: string | undefined, meanings: Tool) {
  const { exitCode, error } = meanings;
  if (exitCode !== undefined) outcome.exitCode = number(data[exitCode]) ?? outcome.exitCode;
  const flagged = MCP_FLAGS.some((key) => data[key] === true && !meanings.data?.includes(key));
  if (flagged || (error !== undefined && (SIGNS_OF_FAILURE.get(error) ?? isSet)(data[error]))) {
    outcome.status = "error";
  }
  // A call that exited badly has failed, whatever else its result says.
  if (outcome.status !== "ok" || number(outcome.exitCode)) return;
  for (const [key, isSign] of SIGNS_OF_FAILURE) {
    if (isSign(data[key]) && !meanings.data?.includes(key)) outcome.status = unexplained(key, tool);
  }
}

function resultOf(
  output: ToolOutput,
  size: number,
  exitCode: unknown,
  { findMark }: ReadOptions,
): Cell<number> {
  const { content, comparable = content, cut, mayBeEmpty } = output;
  if (size === 0 && !mayBeEmpty) return EMPTY;
  const ofContent = fingerprintOf(onlyText(comparable) ?? comparable, findMark);
  if (typeof ofContent !== "number") return cut && ofContent?.cause === "cut" ? cut : ofContent;
  const whole = number(exitCode) ? fingerprint([ofContent, exitCode]) : ofContent;
  return cut ? { ...cut, kept: whole } : whole;
}

/**
 * The outcome of a call, with no content. `known` is what the format says of the tool: the results
 * of an agent's own tools are files and command output, and are not searched for signs of failure.
 */
export function describeResult(
  tool: string | undefined,
  output: ToolOutput,
  known: Tool | undefined,
  options: ReadOptions,
): Outcome {
  const { content } = output;
  const outcome: Outcome = {
    status: output.status,
    exitCode: output.exitCode,
    result: output.result,
    resultSize: output.resultSize,
    resultText: output.resultText ?? excerpt(content, options),
    error: output.error,
    endTime: output.endTime,
    spawned: output.spawned,
    madeUp: output.madeUp,
    effectsSeen: output.effectsSeen,
  };
  if (output.resultMatches) outcome.resultMatches = output.resultMatches;
  const declared = tool === undefined ? undefined : options.tools.get(tool);
  const meanings = (declared?.exitCode ?? declared?.error ?? !known) ? (declared ?? {}) : undefined;
  for (const source of meanings ? [output.details, content] : []) {
    for (const data of layersOf(source)) checkStatus(outcome, data, tool, meanings ?? {});
  }
  if (content === undefined || content === null) return outcome;
  outcome.resultSize ??= sizeOf(content);
  outcome.result ??= resultOf(output, outcome.resultSize, outcome.exitCode, options);
  if (options.patterns) {
    // A reader that gives the `result` itself has found that the content does not stand for it.
    const isWhole =
      output.result === undefined && !output.cut && !filterMark(content, options.findMark);
    outcome.resultMatches ??= matchesIn(content, "result", options.patterns, isWhole);
  }
  return outcome;
}
