import type { ToolOutput } from "../../builder/results.ts";
import { asId, number, object, objects } from "../../builder/values.ts";
import { type JsonObject, parseJson } from "../../input/json.ts";
import { type Text, textOf } from "../../input/text.ts";
import type { MissingReason } from "../../model/cell.ts";

// A result has no error flag and no field for an exit code: both are read from Codex's own words.

const HEADER =
  /^(?:Command: [\s\S]*?\n)??(?:Chunk ID: \w+\n|Exit code: (-?\d+)\n)?Wall time: .*\n(?:Process exited with code (-?\d+)\n|Process running with session ID (\d+)\n)?(?:(?:Original token count|Total output lines): \d+\n)*Output:\n?/;

const CUT_NOTICE =
  /…\d+ (?:tokens|chars) truncated…|\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]|\.\.\. \d+ bytes omitted \.\.\.|command output truncated for persistence/;

/** Each notice of a cut has one of these, which are far quicker to find as they begin with no space. */
const SIGNS_OF_A_CUT = ["…", "[... omitted ", "bytes omitted ...", "for persistence"];

const FAILURE =
  /^(?:[\w.]+ (?:verification )?failed[: ]|failed (?:to|in) |unable to |unsupported (?:custom tool )?call|execution error|err: |invalid |(?:Wall time: .*\n)?aborted by user|collab \w+ failed)/i;

const DENIAL =
  /^(?:[\w ]+ failed.*?Rejected\(\\?"|err: |\[\{"type":"text","text":")?(?:(?:exec command |patch )?rejected by (user)|(user) (?:rejected|cancelled) MCP|patch rejected|rejected by configuration|automatic approval review denied|MCP tool call blocked by|approval policy is \w+; reject)/;

const CUT: MissingReason = { cause: "cut" };

/** Enough of a text for what Codex puts in front of it. */
export const HEAD = 400;

export interface CodexOutput extends ToolOutput {
  /** Who refused the call. */
  deniedBy?: string;
  /** The process that still runs, by the id that later polls name. */
  process?: string;
}

/** The texts of an output, which is a string or a list of parts. */
export function textsOf(output: unknown): Text[] {
  const whole = textOf(output);
  return whole ? [whole] : objects(output).flatMap((part) => textOf(part.text) ?? []);
}

/** What a tool printed, which Codex may have cut. */
export function printed(content: Text | string): CodexOutput {
  const suspect = SIGNS_OF_A_CUT.some((sign) => content.includes(sign));
  const cut = suspect && CUT_NOTICE.test(content.toString()) ? CUT : undefined;
  return { content, cut, mayBeEmpty: true };
}

function ran(text: Text | string, code: number | undefined, process?: string): CodexOutput {
  const exitCode = code ?? (process === undefined ? undefined : null);
  return { status: "ok", exitCode, process, ...printed(text) };
}

/** A command's result as JSON: in early releases, and as a script receives it. */
export function fromJson(result: JsonObject): CodexOutput | undefined {
  const { output, metadata, exit_code, session_id } = result;
  const exitCode = number(object(metadata).exit_code ?? exit_code);
  const process = asId(session_id);
  if (typeof output !== "string" || (exitCode ?? process) === undefined) return undefined;
  return ran(output, exitCode, process);
}

/** The outcome of a command or a patch, if the text has the form of one that ran. */
export function readRun(text: Text): CodexOutput | undefined {
  const head = text.head(HEAD);
  if (head.startsWith("{")) return fromJson(object(parseJson(text.toString())));
  // Only a header that repeats the command can be long.
  const header = HEADER.exec(head.startsWith("Command: ") ? text.toString() : head);
  if (!header) return undefined;
  const [whole, early, late, process] = header;
  return ran(text.after(whole), number(early ?? late), process);
}

/** The outcome that the text tells of, if it is one of Codex's own failure messages. */
export function readFailure(text: Text): CodexOutput | undefined {
  const head = text.head(HEAD);
  // On resuming, Codex gives this result to each call that has none.
  if (head === "aborted") return { madeUp: true };
  const denial = DENIAL.exec(head);
  if (!denial && !FAILURE.test(head)) return undefined;
  const deniedBy = denial ? (denial[1] ?? denial[2] ?? "policy") : undefined;
  return { status: "error", exitCode: null, content: text, deniedBy };
}
