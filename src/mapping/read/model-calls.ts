import { ABSENT, isMissing, PENDING } from "../../model/cell.ts";
import type { ModelCallFacts } from "../../model/facts.ts";
import { snake } from "../names.ts";
import type { EventContext } from "./context.ts";
import type { MappedEvent } from "./event.ts";
import { UNCOUNTED_RETRIES } from "./losses.ts";
import { usageIn } from "./usage.ts";

/** A larger count is no count of retries, and must not become that many rows. */
const MOST_RETRIES = 1000;

const EMBEDDING_MODEL = /embed|rerank|(?:^|\/)(?:voyage|bge|gte|e5|all-minilm)-/i;
const EMBEDDING = /(?:^|_)a?(?:embed(?:dings?)?|rerank)(?:_|$)/;
const NOT_IN_EMBEDDINGS = ["output", "cacheRead", "cacheWrite", "reasoning"] as const;
const OPERATION_KEY = /(?:^|_)(?:op|operation(?:_name)?|kind|type|endpoint|api|method|route|url)$/;

/** An embedding or a reranking is no step of the agent, and gives no tokens out. */
function isEmbedding(event: MappedEvent): boolean {
  if (EMBEDDING_MODEL.test(event.name("model") ?? "")) return true;
  if (event.count("output")) return false;
  const operations = event.unreadKeys.filter(({ path }) => OPERATION_KEY.test(snake(path)));
  return [...event.kinds, ...operations.map(({ value }) => value)].some(
    (kind) => typeof kind === "string" && EMBEDDING.test(snake(kind)),
  );
}

function outcomeOf(event: MappedEvent): ModelCallFacts["outcome"] {
  const status = event.choice("status");
  if (status === "pending") return PENDING;
  if (status !== undefined) return status === "error" ? "failed" : status;
  if ((event.count("httpStatus") ?? 0) >= 400) return "failed";
  // A response that was metered was given, whatever has become of its status.
  return event.maps("status") && !event.count("output") ? ABSENT : "ok";
}

/** Marks the attempt before this one as retried, and adds those that only a count tells of. */
function addEarlierAttempts({ event, session: { out, failed }, key }: EventContext): void {
  const [id, attempt = 1] = [event.id("id"), event.count("attempt")];
  const again = failed && failed.key !== key && (attempt > 1 || (id && id === failed.id));
  if (again) out.amend("modelCalls", failed.key, { retried: true });
  const unlogged = event.count("retries") ?? attempt - 1 - (failed?.attempt ?? 0);
  for (let index = 0; index < Math.min(unlogged, MOST_RETRIES); index++) {
    out.response({ key: `${key} ${index}`, outcome: "failed", retried: true });
  }
  if (event.maps("retries") && event.count("retries") === undefined) {
    out.lose(UNCOUNTED_RETRIES, key);
  }
}

/** Returns the row's key. */
export function addModelCall(context: EventContext): string {
  const { event, session } = context;
  const [id, outcome, purpose] = [event.id("id"), outcomeOf(event), event.choice("purpose")];
  const hasFailed = outcome === "failed";
  const key = id === undefined || hasFailed ? context.key : `id ${id}`;
  const text = event.content("text");
  const [usage, embeds] = [usageIn(event), isEmbedding(event)];
  for (const part of embeds ? NOT_IN_EMBEDDINGS : []) usage[part] ??= 0;
  addEarlierAttempts(context);
  session.failed = hasFailed ? { key, id, attempt: event.count("attempt") ?? 1 } : undefined;
  session.unanswered = hasFailed || outcome === PENDING ? key : undefined;
  return session.out.response({
    key,
    usage,
    outcome,
    purpose: embeds || isMissing(purpose) ? "other" : purpose,
    model: event.name("model"),
    provider: event.name("provider"),
    tier: event.name("tier"),
    region: event.name("region"),
    // In a log that we do not know, the request after a failed one need not be the same again.
    retried: event.flag("retried") ?? (hasFailed ? ABSENT : undefined),
    httpStatus: event.count("httpStatus"),
    error: event.code("error"),
    endTime: event.endTime(),
    contextWindow: event.count("contextWindow"),
    inputKept: event.content("request")?.kept,
    // A response may well be only calls, with no text.
    outputSize: text?.value === "" ? 0 : text?.size,
  });
}
