import { excerpt, sizeOf } from "../../builder/content.ts";
import { array, name, object, objects } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { textOf } from "../../input/text.ts";
import { EMPTY } from "../../model/cell.ts";
import { blockKey, childSession, type Line } from "./line.ts";
import { UNREADABLE_MESSAGE } from "./losses.ts";
import { type ResultContext, readResult } from "./result.ts";
import { ifWhole, leadingText } from "./tool-output.ts";

/**
 * What a `user` line is. A `cue` is no prompt, but the model may answer it: a slash command, or
 * the news that a background task has ended.
 */
export type UserKind =
  "results" | "prompt" | "cue" | "context" | "interrupt" | "broken-stream" | "unreadable";

const OPENINGS: readonly [RegExp, UserKind][] = [
  [/^\[Request interrupted/, "interrupt"],
  [/^Your response above was cut off/, "broken-stream"],
  [/^This session is being continued from/, "context"],
  [/^<(?:command-name|command-message|task-notification|bash-input)>/, "cue"],
  [/^<(?:local-command-\w+|bash-stdout|bash-stderr)>/, "context"],
];

/** How a slash command opens when it stands for a prompt. A local one opens with its name. */
const PROMPT_COMMAND = "<command-message>";

const FINISHED = /^<task-notification>\s*<task-id>(\w+)<.*?<status>completed</s;
const NOTICE_HEAD = 1000;

const KNOWN_BLOCKS = new Set<unknown>(["text", "image", "document"]);

const isResult = (block: unknown) => object(block).type === "tool_result";

function isGarbled(content: unknown): boolean {
  if (!Array.isArray(content)) return textOf(content) === undefined;
  const blocks = content.map(object);
  return blocks.length === 0 || blocks.some((block) => !name(block.type) || "tool_use_id" in block);
}

/** `otherwise` is what the line says that it is, which serves if its text does not tell. */
export function kindOfUserLine(content: unknown, otherwise: UserKind): UserKind {
  if (array(content).some(isResult)) return "results";
  if (isGarbled(content)) return "unreadable";
  const head = leadingText(content)?.head(40) ?? "";
  return OPENINGS.find(([opening]) => opening.test(head))?.[1] ?? otherwise;
}

/** Whether a person wrote a message, as far as its `origin` says. */
export const isHuman = (origin: unknown): boolean => (object(origin).kind ?? "human") === "human";

export function readResults(content: unknown, line: Line, context: ResultContext): void {
  const results = array(content).filter(isResult) as JsonObject[];
  // What stands beside the message cannot be shared out among several results.
  const own =
    results.length > 1 ? { ...context, details: {}, permission: {}, denialKind: "" } : context;
  for (const [index, block] of results.entries()) {
    readResult(block, blockKey(line, index), line, own);
  }
}

/** The subagent that a notice says has finished. The task of a command has an id of the same form. */
export function finishedChildIn(content: unknown, root: string): string | undefined {
  const agentId = FINISHED.exec(leadingText(content)?.head(NOTICE_HEAD) ?? "")?.[1];
  return agentId && childSession(root, agentId);
}

export function readUserText(
  content: unknown,
  kind: UserKind,
  line: Line,
  finishedChild?: string,
): void {
  if (kind === "unreadable") {
    line.lose(UNREADABLE_MESSAGE);
    return;
  }
  for (const { type } of objects(content))
    if (!KNOWN_BLOCKS.has(type)) line.unread(type, "user/", []);
  const text = leadingText(content);
  const asks = kind === "prompt" || text?.head(PROMPT_COMMAND.length) === PROMPT_COMMAND;
  const size = ifWhole(content) === undefined ? undefined : sizeOf(content) || EMPTY;
  line.say({
    of: "message",
    event: {
      role: asks ? "user" : "context",
      size,
      text: excerpt(text, line.out.options),
      finishedChild,
    },
  });
}
