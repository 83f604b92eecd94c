import { isMissing } from "../../../model/cell.ts";
import type { LossFacts, Position } from "../../../model/facts.ts";
import type { ModelNote, SpanNote, ToolNote } from "../notes.ts";
import { isOfResponsesApi } from "../producers.ts";
import { completed, reconciled } from "../read/usage.ts";

/** One model call, which several layers of instrumentation may each have wrapped in a span. */
export interface Response extends Position {
  span: SpanNote;
  model: ModelNote;
  /** A tool made it, or something outside any agent. */
  aside: boolean;
  fragment?: string;
  /** Its span stands for several requests. */
  isLoop?: boolean;
}

export const KEEP_ONE = "Keep one instrumentation for each library, and register it once.";

/** The finding that these instrumentations each wrote a span for one call. It spoils no figure. */
export const countedOnce = (writers: readonly (string | undefined)[]): LossFacts => ({
  cause: "doubled",
  detail: `some calls have two spans, from ${[...new Set(writers)].sort().join(" and ")}, and are counted once`,
  fix: KEEP_ONE,
  tables: [],
});

/** Two spans of one model call as one. The inner one is nearer to the provider, so it wins. */
export function mergeLayers(inner: SpanNote, outer: SpanNote): SpanNote {
  const span = completed(inner, outer);
  span.instrumentation = outer.instrumentation;
  if (inner.model && outer.model) {
    const usage = reconciled(inner.model.usage, outer.model.usage);
    const reply = inner.model.reply?.calls ? inner.model.reply : outer.model.reply;
    span.model = {
      ...completed(inner.model, outer.model),
      usage,
      sumsLoop: inner.model.sumsLoop,
      reply: reply ?? inner.model.reply,
    };
  }
  if (inner.input?.kept !== true) span.input = outer.input ?? inner.input;
  // A log record is an instant, and tells nothing of how the call ended.
  if (inner.end === undefined) {
    span.start = outer.start ?? inner.start;
    span.failed = inner.failed === true || outer.failed;
  }
  return span;
}

/** Two spans of one tool call as one. A failure that either shows is the call's. */
export function mergeToolLayers(outer: ToolNote, inner: ToolNote): ToolNote {
  const statuses = [outer.call.status, inner.call.status];
  const status =
    statuses.find((one) => one === "error") ??
    statuses.find(isMissing) ??
    outer.call.status ??
    inner.call.status;
  return { ...outer, call: { ...completed(outer.call, inner.call), status } };
}

/** Whether a response asked for a tool that the agent runs, as far as its span shows. */
export function callsTools({ span, model }: Response): boolean | undefined {
  const { calls, unread } = model.reply ?? {};
  if (span.finish === "tools" || calls?.some(({ hosted }) => !hosted)) return true;
  if (unread || model.usedHostedTool) return undefined;
  if (calls) return false;
  // These have one finish reason for an answer and for a call.
  const isAlike =
    /gemini|ollama/i.test(`${model.provider} ${model.model}`) || isOfResponsesApi(model.responseId);
  return span.finish === "completed" && !isAlike ? false : undefined;
}
