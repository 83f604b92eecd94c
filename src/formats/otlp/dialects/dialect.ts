import type { JsonObject } from "../../../input/json.ts";
import type { SpanRole } from "../notes.ts";
import type { Content } from "../read/content.ts";
import type { SpanRecord } from "../records.ts";

type Fact =
  | "input"
  | "output"
  | "cacheRead"
  | "cacheWrite"
  | "reasoning"
  | "role"
  | "cost"
  | "model"
  | "provider"
  | "responseId"
  | "finish"
  | "duration"
  | "agent"
  | "tool"
  | "callId"
  | "arguments"
  | "result"
  | "request"
  | "response";

/** The attributes that may hold each fact, the preferred one first. */
export type Keys = Record<Fact, readonly string[]>;

/** The messages of a request and of its response, each as a list. */
export interface Exchange {
  request?: Content;
  response?: Content;
  /** Instructions that are recorded apart from the request's messages. */
  system?: Content;
}

/** Facts that a producer keeps inside another value. They win over attributes. */
export type Inside = Partial<Record<Exclude<Fact, "result" | "response">, unknown>> & {
  response?: Content;
  result?: Content;
  failed?: boolean;
  compaction?: boolean;
  cutAt?: number;
  sequence?: number;
};

/** One family of attribute names for the same few kinds of span. */
export interface Dialect {
  keys: Keys;
  /** Other attributes that it reads. */
  alsoReads: readonly string[];
  schemeOf(attributes: JsonObject): string;
  /**
   * Nothing if the span is not of this dialect. A span is `unknown` if its operation is, and
   * `inferred` if only its attributes make it a model call.
   */
  roleOf(span: SpanRecord): SpanRole | "inferred" | "unknown" | undefined;
  exchangeOf(span: SpanRecord, role: SpanRole): Exchange;
  inside?(span: SpanRecord, role: SpanRole): Inside;
}

/** The value of the first of some attributes that a span has. */
export function first(attributes: JsonObject, keys: readonly string[]): unknown {
  for (const key of keys) {
    const value = attributes[key];
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

export const listed = (messages: readonly unknown[]): Content | undefined =>
  messages.length > 0 ? { value: messages } : undefined;
