import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import type { Hole } from "../../../model/cell.ts";
import { EMPTY } from "../../../model/cell.ts";
import type { ReadOptions } from "../../format.ts";
import { excerpt } from "../../tools.ts";
import { array, name, object, objects } from "../../values.ts";
import type { Finish, Input, Message, Reply, Returned } from "../notes.ts";
import { callOf, contentOf, isRedacted, REDACTED, resultOf, sizeOf } from "./content.ts";

// Messages come as the GenAI conventions' `parts`, as the AI SDK's `content` list, or in the shape
// of OpenAI's chat API, which the older conventions follow.

const CALL_PARTS = new Set<unknown>(["tool_call", "tool-call", "tool_use"]);
const RESULT_PARTS = new Set<unknown>(["tool_call_response", "tool-result"]);

const FINISHES: readonly [RegExp, Finish][] = [
  [/^(tool.(calls?|use)|function.call)$/i, "tools"],
  [/^(length|max_tokens)$/i, "limit"],
  [/^(content.filter|safety|refusal)$/i, "blocked"],
  [/^(stop|end_turn|stop_sequence)$/i, "stop"],
];

export function finishOf(reasons: unknown): Finish | undefined {
  const reason = name(array(contentOf(reasons)?.value)[0] ?? reasons);
  return reason ? FINISHES.find(([pattern]) => pattern.test(reason))?.[1] : undefined;
}

function measure(message: Message, content: unknown): void {
  message.size += sizeOf(content);
  if (isRedacted(content)) message.hole = REDACTED;
}

function addText(message: Message, text: unknown, options: ReadOptions): void {
  measure(message, text);
  if (message.role === "user" && textOf(text)) message.text ??= excerpt(text, options);
}

function addCall(message: Message, part: JsonObject, options?: ReadOptions): void {
  const target = object(part.function ?? part);
  const args = target.arguments ?? target.input ?? target.args;
  measure(message, args);
  if (!options) return;
  const call = callOf(name(target.name ?? part.toolName), contentOf(args), options);
  call.id = name(part.id ?? part.toolCallId);
  message.calls.push(call);
}

function addResult(message: Message, callId: unknown, content: unknown, options?: ReadOptions) {
  measure(message, content);
  const id = options && name(callId);
  if (!id) return;
  const { result, resultSize, resultText } = resultOf(contentOf(content), options);
  message.results.push({ id, result, resultSize, resultText });
}

/** Without `inFull`, calls and results are only measured: history is repeated in every request. */
export function readMessage(raw: JsonObject, options: ReadOptions, inFull = true): Message {
  const message: Message = {
    role: name(raw.role),
    size: 0,
    hole: undefined,
    text: undefined,
    finish: finishOf(raw.finish_reason),
    calls: [],
    results: [],
  };
  const details = inFull ? options : undefined;
  const body = raw.parts ?? raw.content;
  const answers = raw.role === "tool" && !raw.parts ? (raw.tool_call_id ?? raw.id) : undefined;
  if (answers !== undefined) addResult(message, answers, body, details);
  else if (!Array.isArray(body)) addText(message, body, options);
  else {
    for (const item of body) {
      const part = object(item);
      if (CALL_PARTS.has(part.type)) addCall(message, part, details);
      else if (RESULT_PARTS.has(part.type)) {
        const result = part.response ?? part.result ?? object(part.output).value ?? part.output;
        addResult(message, part.id ?? part.toolCallId, result, details);
      } else addText(message, part.content ?? part.text ?? item, options);
    }
  }
  for (const call of objects(raw.tool_calls)) addCall(message, call, details);
  return message;
}

const isSystem = ({ role }: Message) => role === "system" || role === "developer";

/** A list that was pushed to has room for sixteen more, which a note should not keep. */
const trimmed = <T>(list: T[]) => list.slice();

const holeAmong = (messages: readonly Message[]) => messages.find(({ hole }) => hole)?.hole;

export function readHistory(raw: readonly JsonObject[], options: ReadOptions): Message[] {
  const lastResponse = raw.findLastIndex(({ role }) => role === "assistant");
  return raw.map((message, index) => readMessage(message, options, index > lastResponse));
}

/** `doubt` says why the messages may not be all that the request held. */
export function inputOf(messages: readonly Message[], doubt?: Hole): Input {
  let systemSize = 0;
  let dialogueSize: number | undefined;
  let prompt: Message | undefined;
  let historySize = 0;
  let results: Returned[] = [];
  for (const message of messages) {
    if (isSystem(message)) {
      if (!message.hole) systemSize += message.size;
      continue;
    }
    dialogueSize ??= 0;
    if (message.role === "user" && message.results.length === 0) {
      prompt = message;
      historySize = dialogueSize;
    }
    dialogueSize += message.size;
    if (message.role === "assistant") results = [];
    else for (const result of message.results) results.push(result);
  }
  const blank = dialogueSize === undefined || prompt?.size === 0;
  return {
    kept: doubt ?? holeAmong(messages) ?? (blank ? EMPTY : true),
    systemSize,
    prompt: doubt ?? prompt?.hole ?? (blank ? EMPTY : prompt?.size),
    promptText: prompt?.text,
    historySize,
    results: trimmed(results),
  };
}

export function replyOf(messages: readonly Message[], doubt?: Hole): Reply {
  const hole = doubt ?? holeAmong(messages);
  const calls: Message["calls"] = [];
  let size = 0;
  for (const message of messages) {
    for (const call of message.calls) calls.push(call);
    size += message.size;
  }
  return {
    size: hole ?? (size || EMPTY),
    calls: calls.length > 0 || (size > 0 && !hole) ? trimmed(calls) : undefined,
  };
}
