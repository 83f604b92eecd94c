import { WITHOUT_PASSES } from "../../builder/passes.ts";
import { ANTHROPIC_USAGE } from "../../builder/providers.ts";
import { lackingUsage, readUsage, type UsageLayout } from "../../builder/usage.ts";
import { name, object } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import type { ModelCallFacts, Purpose, TotalFacts } from "../../model/facts.ts";

const TOTALS: UsageLayout = {
  ...ANTHROPIC_USAGE,
  keys: {
    inputTokens: "input",
    outputTokens: "output",
    cacheReadInputTokens: "cacheRead",
    cacheCreationInputTokens: "cacheWrite",
    cacheCreationEphemeral1hInputTokens: "cacheWriteHour",
    cacheCreationEphemeral5mInputTokens: "ignored",
    thinkingTokens: "reasoning",
    webSearchRequests: "webSearches",
    costUSD: "cost",
    contextWindow: "ignored",
    maxOutputTokens: "ignored",
  },
};

export const UNMETERED: MissingReason = {
  cause: "blind-spot",
  detail: "the log shows only that a model call was made",
};
const BROKEN_STREAM: MissingReason = {
  cause: "interrupted",
  detail: "a response broke off before its tokens were counted",
};

const LEFT_OUT: MissingReason = {
  cause: "blind-spot",
  detail: "the totals leave out the tokens of an attempt that the model declined",
};

const placeholder = (atLeast: number): MissingReason => ({
  cause: "placeholder",
  detail: "a response was logged before its output was counted",
  atLeast,
});

/** Nearly every line of an early release has one of these, and equal objects merge at no cost. */
const USUAL_PLACEHOLDERS = Array.from({ length: 32 }, (_, tokens) => placeholder(tokens));

const USUAL_TERMS = new Set<unknown>(["standard", "normal", "global", "not_available"]);

/** A speed, a service tier or a region, if it is one that may change the price. */
export const unusual = (term: unknown): string | undefined =>
  USUAL_TERMS.has(term) ? undefined : name(term);

/** Until a response has `stopped`, its output count is the one that its stream opened with. */
export function usageOf(usage: JsonObject, stopped: boolean, foreign = false): ModelCallFacts {
  const facts: ModelCallFacts = readUsage(
    usage,
    foreign ? { keys: WITHOUT_PASSES.keys } : WITHOUT_PASSES,
  );
  const { output } = facts;
  if (typeof output === "number" && !stopped) {
    facts.output = USUAL_PLACEHOLDERS[output] ?? placeholder(output);
  } else if (typeof output === "number" && output <= 1) {
    facts.output = { ...BROKEN_STREAM, atLeast: output };
    facts.reasoning = BROKEN_STREAM;
  }
  if (!stopped) facts.reasoning = undefined;
  const tier = unusual(usage.speed) ?? unusual(usage.service_tier);
  const region = unusual(usage.inference_geo);
  if (tier) facts.tier = tier;
  if (region) facts.region = region;
  return facts;
}

export const unmetered = (facts: ModelCallFacts): ModelCallFacts => ({
  ...facts,
  ...lackingUsage(UNMETERED),
  cacheWrite: UNMETERED,
  model: facts.model ?? UNMETERED,
});

/** What a request was for, by the `querySource` that the client gives it. */
export function purposeOf(source: string | undefined): Purpose {
  if (source === undefined || /^(?:sdk|repl_main_thread|main|agent|subagent)/.test(source)) {
    return "step";
  }
  if (source.includes("compact")) return "compaction";
  return source.includes("title") ? "title" : "other";
}

/** A suffix such as `[1m]` names a context size, which responses leave out. */
export const modelOf = (key: string): string => key.replace(/\[\w+\]$/, "");

/** Releases that give no `costBasis` price these models as one of Claude's. */
const OTHER_MAKER = /gpt|gemini|glm|kimi|qwen|deepseek|minimax|grok|stral|llama|mimo|doubao/i;

/** The client's own totals, one for each model. For a model with no price it guesses a cost. */
export function totalsOf(modelUsage: unknown, priced = true): TotalFacts[] {
  return Object.entries(object(modelUsage)).map(([model, usage]) => {
    const total: TotalFacts = { model: modelOf(model), ...readUsage(usage, TOTALS) };
    const { costBasis = OTHER_MAKER.test(model) && "unknown" } = object(usage);
    if (!priced || costBasis === "unknown") total.cost = undefined;
    return total;
  });
}

/** For a broken stream the client books a guess, which is neither the truth nor a bound of it. */
export const GUESSES = { output: BROKEN_STREAM, reasoning: BROKEN_STREAM, cost: BROKEN_STREAM };

/** A total without the figures that a broken stream or a declined attempt has made untrue. */
export const trustedPart = (
  total: TotalFacts,
  brokeOff: unknown,
  declined: unknown,
): TotalFacts => ({
  ...total,
  ...(declined ? { ...lackingUsage(LEFT_OUT), cacheWrite: LEFT_OUT } : {}),
  ...(brokeOff ? GUESSES : {}),
});
