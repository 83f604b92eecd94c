import type { CountName, Counts } from "../../../builder/usage.ts";
import { number } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { SpanNote, SpanRole, ToolKind } from "../notes.ts";
import type { AttributeContent } from "../read/content.ts";
import type { ProviderResponse } from "../read/provider-response.ts";
import type { Bodies, SpanRecord } from "../records.ts";

type Fact =
  | "role"
  | "model"
  | "provider"
  | "tier"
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
export type AttributeKeys = Partial<Record<Fact, readonly string[]>>;

/** The same for each count of a model call's usage. */
export type UsageKeys = Partial<Record<CountName, readonly string[]>>;

/** The messages of a request and of its response, each as a list. */
export interface ExchangedMessages {
  request?: AttributeContent;
  response?: AttributeContent;
  /** Instructions that are recorded apart from the request's messages. */
  system?: AttributeContent;
}

/** Facts that a producer keeps inside another value. They win over attributes; `null` hides one. */
export type NestedFacts = Partial<
  Record<Exclude<Fact, "result" | "request" | "response">, unknown>
> & {
  result?: AttributeContent;
  counts?: Counts;
  /** What the provider itself returned. */
  raw?: ProviderResponse;
  bodies?: Bodies;
  total?: SpanNote["total"];
  toolKind?: ToolKind;
  handsTo?: string;
  /** The tools that only give a model's answer its shape, and never run. */
  answerTools?: readonly unknown[];
  /** What a failure said, or `true`, where the span's status does not show it. */
  failure?: string | boolean;
  failedCall?: SpanNote["failedCall"];
  compaction?: boolean;
  sumsLoop?: boolean;
  takesOver?: boolean;
  top?: boolean;
  cutAt?: number;
  sequence?: number;
};

/**
 * A span is `unknown` if its operation is, `inferred` if only its attributes make it a model call,
 * and an `echo` if it is known to repeat what other spans say.
 */
export type FoundRole = SpanRole | "echo" | "inferred" | "unknown";

/** One family of attribute names for the same few kinds of span. */
export interface Dialect {
  keys: AttributeKeys;
  usage: UsageKeys;
  /** Other attributes that it reads. */
  alsoReads: readonly string[];
  schemeOf(attributes: JsonObject): string;
  /** Nothing if the span is not of this dialect. */
  roleOf(span: SpanRecord): FoundRole | undefined;
  /** Left out where `inside` gives the `bodies`. */
  exchangeOf?(span: SpanRecord, role: SpanRole, inside: NestedFacts): ExchangedMessages;
  inside?(span: SpanRecord, role: SpanRole): NestedFacts;
}

/** The value of the first of some attributes that a span has. */
export function first(attributes: JsonObject, keys: readonly string[] = []): unknown {
  for (const key of keys) {
    const value = attributes[key];
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

/** The cost of a span's input and output together, unless that is only a part of its total. */
export function costOfParts(
  attributes: JsonObject,
  parts: readonly string[],
  totals?: readonly string[],
) {
  const [input, output] = parts.map((key) => number(attributes[key]));
  if (!input || output === undefined) return undefined;
  return input + output > (number(first(attributes, totals)) ?? 0) ? input + output : undefined;
}

export const listed = (messages: readonly unknown[]): AttributeContent | undefined =>
  messages.length > 0 ? { value: messages } : undefined;
