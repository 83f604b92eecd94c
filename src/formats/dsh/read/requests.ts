import type { Builder } from "../../../builder/builder.ts";
import { array, asId, count, name, object, objects } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import type { DshCounts, EventDetail, RequestFailure, Route } from "../events.ts";
import { bothCopies, readTokens } from "../usage.ts";
import { estimate, readMessage } from "./content.ts";

export const routeOf = (value: unknown): Route => ({
  model: name(object(value).model),
  provider: name(object(value).provider),
});

/** dsh's codes for a request that was turned away. Not every provider adds the HTTP status. */
const REFUSALS: ReadonlySet<unknown> = new Set([
  "AUTH",
  "MISSING_CREDENTIAL",
  "INVALID_CREDENTIAL",
  "CONTEXT_WINDOW_EXCEEDED",
]);

export const failureOf = (value: unknown): RequestFailure => ({
  error: name(object(value).code),
  httpStatus: count(object(value).status),
  refused: REFUSALS.has(object(value).code) || undefined,
});

const BLOCKS = new Set<unknown>([undefined, "text", "reasoning", "tool-call", "image", "file"]);

export function readChunk(chunk: unknown): EventDetail & { kind: "chunk" | "attempt" } {
  const { usage, reason } = object(chunk);
  if (usage === undefined && reason === undefined) return { kind: "chunk" };
  const { kind, failure } = object(reason);
  const failed = kind === "error" || kind === "aborted";
  return {
    kind: "chunk",
    usage: readTokens(usage),
    failure: failed ? failureOf(failure) : undefined,
  };
}

/** From format 2, a request's chunks are inside the event that ends it. */
function readStream(data: JsonObject): { usage?: DshCounts; failure?: RequestFailure } {
  let usage: DshCounts | undefined;
  let failure: RequestFailure | undefined;
  for (const item of array(data.stream)) {
    const chunk = readChunk(object(item).chunk);
    usage = chunk.usage ?? usage;
    failure = chunk.failure ?? failure;
  }
  return { usage: bothCopies(readTokens(data.usage), usage), failure };
}

export function readAttempt(data: JsonObject): EventDetail {
  const { usage, failure = failureOf(data.error) } = readStream(data);
  return { kind: "attempt", usage, failure };
}

export function readResponse(data: JsonObject, out: Builder): EventDetail {
  const { content, source } = object(data.message);
  const { model, provider } = routeOf(source);
  const callIds: string[] = [];
  let unread: string | undefined;
  for (const { type, id } of objects(content)) {
    if (!BLOCKS.has(name(type))) unread = out.unknownType(type, "assistant/");
    const callId = type === "tool-call" ? asId(id) : undefined;
    if (callId !== undefined) callIds.push(callId);
  }
  return {
    kind: "response",
    model,
    provider,
    message: readMessage("assistant", content, out.options),
    usage: readStream(data).usage,
    callIds,
    unread,
    interrupted: data.interrupted === true,
  };
}

/** The tools' schemas are tens of kilobytes, and mostly those of the header before. */
let latestTools = { schemas: "", fingerprint: fingerprint("") };

function fingerprintOfTools(schemas: string): number {
  if (schemas !== latestTools.schemas) latestTools = { schemas, fingerprint: fingerprint(schemas) };
  return latestTools.fingerprint;
}

export function readRequestHeader(data: JsonObject): EventDetail {
  const { config, adapterDefaults, system, tools } = object(data.header);
  const prompt = textOf(system);
  const schemas = array(tools).length > 0 ? JSON.stringify(tools) : "";
  return {
    kind: "header",
    ...routeOf(config),
    tokens: (prompt?.size ? estimate(prompt.size) : 0) + (schemas ? estimate(schemas.length) : 0),
    fingerprint: fingerprint([config, adapterDefaults, prompt, fingerprintOfTools(schemas)]),
    kept: Boolean(prompt?.size),
  };
}
