import { ABSENT, isHole, PENDING } from "../../model/cell.ts";
import type { ModelCallFacts } from "../../model/facts.ts";
import type { MappedEvent } from "./event.ts";
import { usageOf } from "./usage.ts";
import type { Writing } from "./writing.ts";

/** A larger count is no count of retries, and must not become that many rows. */
const MOST_RETRIES = 1000;

function outcomeOf(event: MappedEvent): ModelCallFacts["outcome"] {
  const status = event.choice("status");
  if (status === "pending") return PENDING;
  if (status !== undefined) return status === "error" ? "failed" : status;
  if ((event.count("httpStatus") ?? 0) >= 400) return "failed";
  // A response that was metered was given, whatever has become of its status.
  return event.maps("status") && !event.count("output") ? ABSENT : "ok";
}

/** Marks the attempt before this one as retried, and adds those that only a count tells of. */
function writeEarlierAttempts({ event, out, thread, key, placed }: Writing): void {
  const [id, attempt = 1] = [event.name("id"), event.count("attempt")];
  const { failed } = thread;
  const again = failed && failed.key !== key && (attempt > 1 || (id && id === failed.id));
  if (again) out.add("modelCalls", thread.id, failed.key, { retried: true });
  const unlogged = event.count("retries") ?? attempt - 1 - (failed?.attempt ?? 0);
  for (let index = 0; index < Math.min(unlogged, MOST_RETRIES); index++) {
    const earlier = { ...placed, outcome: "failed", retried: true } as const;
    out.add("modelCalls", thread.id, `${key} ${index}`, earlier);
  }
  if (event.maps("retries") && event.count("retries") === undefined) {
    out.add("losses", thread.id, key, {
      cause: "absent",
      evidence: "request-attempts",
      detail: "a model call does not say how often it was retried",
      tables: ["modelCalls"],
      known: { responded: false },
    });
  }
}

/** Returns the row's key. */
export function writeModelCall(writing: Writing): string {
  const { event, mapping, out, thread } = writing;
  const [id, outcome, purpose] = [event.name("id"), outcomeOf(event), event.choice("purpose")];
  const key = id === undefined || outcome === "failed" ? writing.key : `id ${id}`;
  const text = event.content("text");
  writeEarlierAttempts(writing);
  thread.failed =
    outcome === "failed" ? { key, id, attempt: event.count("attempt") ?? 1 } : undefined;
  out.add("modelCalls", thread.id, key, {
    ...writing.placed,
    ...usageOf(event, mapping),
    outcome,
    purpose: isHole(purpose) ? "other" : purpose,
    model: event.name("model"),
    provider: event.name("provider"),
    retried: event.flag("retried"),
    httpStatus: event.count("httpStatus"),
    error: event.code("error"),
    endTime: event.endTime(),
    contextWindow: event.count("contextWindow"),
    inputKept: event.content("request")?.kept(),
    outputSize: text?.spoilt ?? text?.size(),
  });
  return key;
}
