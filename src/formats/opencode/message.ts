import { excerpt, sizeOf } from "../../builder/content.ts";
import type { FileContext } from "../../builder/file-context.ts";
import { asId, count, name, number, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { callOf } from "./tools.ts";

// A session, a message and a part as plain data with no content, so that they can be kept as notes.

export const sessionOf = (info: JsonObject) => ({
  id: asId(info.id),
  parent: asId(info.parentID),
  agent: name(info.agent),
  version: name(info.version),
  cwd: name(info.directory),
  created: time(object(info.time).created),
});

export const messageOf = (info: JsonObject) => ({
  id: asId(info.id),
  prompt: asId(info.parentID),
  role: name(info.role),
  created: time(object(info.time).created),
  completed: time(object(info.time).completed),
  model: asId(info.modelID),
  provider: asId(info.providerID),
  finish: name(info.finish),
  error: name(object(info.error).name),
  httpStatus: count(object(object(info.error).data).statusCode),
  /** Earlier releases have a model write a title for each prompt. */
  hasTitle: object(info.summary).title !== undefined,
  isSummary: info.summary === true,
});

export function partOf(part: JsonObject, out: FileContext) {
  const words = part.text ?? part.prompt;
  return {
    id: asId(part.id),
    type: name(part.type),
    isSynthetic: Boolean(part.synthetic),
    size: sizeOf([words ?? object(part.state).input]),
    text: excerpt(words, out.options),
    finish: name(part.reason),
    tokens: part.tokens,
    cost: number(part.cost),
    call: part.type === "tool" ? callOf(part, out) : undefined,
  };
}

export type SessionInfo = ReturnType<typeof sessionOf>;
export type MessageInfo = ReturnType<typeof messageOf>;
export type MessagePart = ReturnType<typeof partOf>;
