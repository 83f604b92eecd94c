import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import type { Hole } from "../../../model/cell.ts";
import { EMPTY } from "../../../model/cell.ts";
import type { ReadOptions } from "../../format.ts";
import { excerpt } from "../../tools.ts";
import { array, name, object, objects } from "../../values.ts";
import type { Finish, Input, Message, Reply } from "../notes.ts";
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

/** Without `inFull`, only the sizes are taken: history is repeated in every request. */
export function readMessage(raw: JsonObject, options: ReadOptions, inFull = true): Message {
  const finish = finishOf(raw.finish_reason);
  const message: Message = { role: name(raw.role), size: 0, finish, calls: [], results: [] };
  const measure = (content: unknown) => {
    message.size += sizeOf(content);
    if (isRedacted(content)) message.hole = REDACTED;
  };
  const addCall = (part: JsonObject) => {
    const target = object(part.function ?? part);
    const args = target.arguments ?? target.input ?? target.args;
    measure(args);
    if (!inFull) return;
    const call = callOf(name(target.name ?? part.toolName), contentOf(args), options);
    call.id = name(part.id ?? part.toolCallId);
    message.calls.push(call);
  };
  const addResult = (callId: unknown, result: unknown) => {
    measure(result);
    const id = name(callId);
    if (inFull && id) message.results.push({ id, ...resultOf(contentOf(result), options) });
  };
  const addText = (text: unknown) => {
    measure(text);
    if (raw.role === "user" && textOf(text)) message.text ??= excerpt(text, options);
  };

  const body = raw.parts ?? raw.content;
  const answers = raw.role === "tool" && !raw.parts ? (raw.tool_call_id ?? raw.id) : undefined;
  if (answers !== undefined) addResult(answers, body);
  else if (!Array.isArray(body)) addText(body);
  else {
    for (const item of body) {
      const part = object(item);
      if (CALL_PARTS.has(part.type)) addCall(part);
      else if (RESULT_PARTS.has(part.type)) {
        const output = object(part.output).value ?? part.output;
        addResult(part.id ?? part.toolCallId, part.response ?? part.result ?? output);
      } else addText(part.content ?? part.text ?? item);
    }
  }
  for (const call of objects(raw.tool_calls)) addCall(call);
  return message;
}

const isSystem = ({ role }: Message) => role === "system" || role === "developer";

const total = (messages: readonly Message[]) => messages.reduce((sum, { size }) => sum + size, 0);

const holeAmong = (messages: readonly Message[]) => messages.find(({ hole }) => hole)?.hole;

export function readHistory(raw: readonly JsonObject[], options: ReadOptions): Message[] {
  const lastResponse = raw.findLastIndex(({ role }) => role === "assistant");
  return raw.map((message, index) => readMessage(message, options, index > lastResponse));
}

/** `doubt` says why the messages may not be all that the request held. */
export function inputOf(messages: readonly Message[], doubt?: Hole): Input {
  const dialogue = messages.filter((message) => !isSystem(message));
  const promptAt = dialogue.findLastIndex(
    ({ role, results }) => role === "user" && results.length === 0,
  );
  const prompt = dialogue[promptAt];
  const lastResponse = dialogue.findLastIndex(({ role }) => role === "assistant");
  const blank = dialogue.length === 0 || prompt?.size === 0;
  return {
    kept: doubt ?? holeAmong(messages) ?? (blank ? EMPTY : true),
    systemSize: total(messages.filter((message) => isSystem(message) && !message.hole)),
    prompt: doubt ?? prompt?.hole ?? (blank ? EMPTY : prompt?.size),
    promptText: prompt?.text,
    historySize: total(dialogue.slice(0, Math.max(0, promptAt))),
    results: dialogue.slice(lastResponse + 1).flatMap(({ results }) => results),
  };
}

export function replyOf(messages: readonly Message[], doubt?: Hole): Reply {
  const hole = doubt ?? holeAmong(messages);
  const calls = messages.flatMap((message) => message.calls);
  const size = total(messages);
  return {
    size: hole ?? (size || EMPTY),
    calls: calls.length > 0 || (size > 0 && !hole) ? calls : undefined,
  };
}
