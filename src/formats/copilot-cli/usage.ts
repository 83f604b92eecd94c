import type { SessionBuilder } from "../../builder/session-builder.ts";
import { type Counts, countsIn, type UsageLayout, usageOf } from "../../builder/usage.ts";
import { count, name, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import type { LossFacts, Usage } from "../../model/facts.ts";

const LAYOUT: UsageLayout = {
  inputIncludesCache: true,
  outputIncludesReasoning: true,
  keys: {
    inputTokens: "input",
    outputTokens: "output",
    cacheReadTokens: "cacheRead",
    cacheWriteTokens: "cacheWrite",
    reasoningTokens: "reasoning",
  },
};

/** The counts stand among timings, limits and a `cost` that is in premium requests. */
const COUNT_KEY = /^(?!max).*(?:Tokens|_tokens)$/;

function countsOf(usage: unknown): Counts {
  const counts = Object.entries(object(usage)).filter(([key]) => COUNT_KEY.test(key));
  return countsIn(Object.fromEntries(counts), LAYOUT);
}

export const usageIn = (usage: unknown): Usage => usageOf(countsOf(usage), LAYOUT);

const NO_CACHE: MissingReason = {
  cause: "blind-spot",
  detail: "the totals may leave out the cache",
};
const FEWER_RESPONSES: LossFacts = {
  cause: "lost",
  detail: "the totals at shutdown count more requests than the log has",
  tables: ["modelCalls"],
};

/**
 * Earlier releases have a step's input only in the totals at shutdown. Those may or may not cover
 * compactions and the time before a resume, so they are used when their count of requests fits.
 */
export class Totals {
  #requests = 0;
  readonly #compactions: JsonObject[] = [];
  #needed = false;
  /** By model, what has been given so far. */
  readonly #given = new Map<string, Counts>();

  request(hasUsage: boolean): void {
    this.#requests++;
    this.#needed ||= !hasUsage;
  }

  compaction(usage: JsonObject): void {
    this.#compactions.push(usage);
  }

  /** Each shutdown adds what its totals have beyond those of the one before. */
  shutdown(metrics: JsonObject, session: SessionBuilder, key: string): void {
    const counted = Object.values(metrics).reduce<number>(
      (sum, own) => sum + (count(object(object(own).requests).count) ?? 0),
      0,
    );
    if (counted > this.#requests + this.#compactions.length) session.lose(FEWER_RESPONSES);
    if (!this.#needed || counted !== this.#requests) return;
    for (const [model, own] of Object.entries(metrics)) {
      const now = countsOf(object(own).usage);
      const before: JsonObject = { ...this.#given.get(model) };
      const added = Object.entries(now).map(([part, amount]) => [
        part,
        typeof amount === "number" ? amount - (count(before[part]) ?? 0) : amount,
      ]);
      const usage = usageOf(Object.fromEntries(added), LAYOUT);
      // With a key for Anthropic's own API, these releases left the cache out of every count.
      if (model.startsWith("claude") && !now.cacheRead && !now.cacheWrite) {
        usage.input = { ...NO_CACHE, atLeast: count(usage.input) };
        usage.cacheRead = NO_CACHE;
      }
      // Some later ones still wrote 0 for cache writes and for reasoning.
      if (model.startsWith("claude") && !now.cacheWrite) {
        usage.cacheWrite = NO_CACHE;
        usage.reasoning ||= undefined;
      }
      session.total(`${key} ${model}`, { model, ...usage });
      this.#given.set(model, now);
    }
    for (const [index, usage] of this.#compactions.entries()) {
      session.total(`compaction ${index}`, { model: name(usage.model), ...usageIn(usage) });
    }
  }
}
