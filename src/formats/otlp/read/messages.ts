import type { JsonObject } from "../../../input/json.ts";
import { EMPTY, type Hole } from "../../../model/cell.ts";
import type { ReadOptions } from "../../format.ts";
import type { Input, Message, Reply, Returned } from "../notes.ts";
import { readMessage } from "./message.ts";

// What the messages of a request or a response say together.

const isSystem = ({ role }: { role?: unknown }) => role === "system" || role === "developer";

/** A list that was pushed to has room for sixteen more, which a note should not keep. */
const trimmed = <T>(list: T[]) => list.slice();

const holeAmong = (messages: readonly Message[]) => messages.find(({ hole }) => hole)?.hole;

/**
 * Every request repeats the history, so only what is new has its results read. An agent's
 * work since the last prompt, which is most of it, adds to no size of an `Input`.
 */
export function readHistory(
  raw: readonly JsonObject[],
  options: ReadOptions,
  needs: { allSizes: boolean; results: boolean },
): Message[] {
  const lastResponse = raw.findLastIndex(({ role }) => role === "assistant");
  const lastPrompt = raw.findLastIndex(({ role }) => role === "user");
  return raw.map((message, index) =>
    readMessage(message, options, {
      size: needs.allSizes || index <= lastPrompt || isSystem(message),
      resultIds: index > lastResponse,
      callsAndResults: index > lastResponse && needs.results,
    }),
  );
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
