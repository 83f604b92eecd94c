import { COST_ROUNDING } from "../builder/usage.ts";
import type { Ledger } from "../evidence/ledger.ts";
import {
  isUnknown,
  knownPart,
  type UnknownCell,
  unknownAmong,
  unknownOf,
  unknownWith,
  type Value,
} from "../evidence/unknown.ts";
import { isMissing, type MissingReason } from "../model/cell.ts";
import { type Position, PRICED_COUNTS, type Row } from "../model/facts.ts";
import {
  type Billed,
  isFullyPriced,
  type PriceList,
  PUBLISHED_TABLE,
  priceOf,
  type Rates,
} from "../prices/rates.ts";
import type { Spend, Tokens } from "./rows.ts";

export const RECORDED = "recorded in the log";

export type Cost = Pick<Spend, "usd" | "priceSource">;

/** `auto` leaves the choice to the provider, and so says no more than a log that names no tier. */
const STANDARD_TIER = /^(?:default|standard|standard_only|auto|on_demand)$/;
const ANY_REGION = /^(?:global|not_available|)$/;

const unpriced = (what: string, detail?: string): MissingReason => ({
  cause: "unpriced",
  detail,
  fix: `Give ${what} in a file with --prices, or record each call's cost.`,
});
const NO_PRICE = {
  model: unpriced("the model's price"),
  tier: unpriced("the tier's rates", "the model has no known price at this service tier"),
  region: unpriced("the region's factor", "the model has no known price in this region"),
  part: unpriced("their rates", "audio, images or a hosted tool have no known price"),
};

/** For a lower bound, all that an unknown part might hold is priced at the cheaper rate. */
function lowestRates(rates: Rates, tokens: Tokens): Rates {
  const ifUnknown = (part: Value<number>, rate = Infinity) => (isUnknown(part) ? rate : Infinity);
  const input = Math.min(
    rates.input,
    ifUnknown(tokens.cacheRead, rates.cacheRead),
    ifUnknown(tokens.cacheWrite, rates.cacheWrite),
  );
  const output = Math.min(rates.output, ifUnknown(tokens.reasoning, rates.reasoning));
  return input === rates.input && output === rates.output ? rates : { ...rates, input, output };
}

const unknownCost = (why: UnknownCell | undefined, call: Position, ledger: Ledger): Cost => ({
  usd: why ?? ledger.part<never>("cost", undefined, call),
  priceSource: null,
});

const unless = (usual: RegExp, value: string | undefined) =>
  value === undefined || usual.test(value.toLowerCase()) ? undefined : value.toLowerCase();

/** What a call cost at list prices. A part that is unknown matters only if it has a rate of its own. */
export function priceCall(
  call: Row<"modelCalls">,
  model: Value<string>,
  time: Value<number>,
  tokens: Tokens,
  prices: PriceList,
  ledger: Ledger,
): Cost {
  const { input, output } = tokens;
  if (typeof input !== "number" || typeof model !== "string") {
    return unknownCost(unknownAmong([input, output, model]), call, ledger);
  }
  if (isMissing(call.tier))
    return unknownCost(ledger.unknown("cost", call.tier, call), call, ledger);
  const lacking = (whyMissing: MissingReason) =>
    ledger.unknown("cost", { hint: model, ...whyMissing }, call);
  const rates = prices({
    model,
    provider: call.provider,
    tier: unless(STANDARD_TIER, call.tier ?? undefined),
    region: unless(ANY_REGION, call.region),
    time: typeof time === "number" ? time : undefined,
    input,
  });
  if (rates === "needs-time") return unknownCost(unknownOf(time), call, ledger);
  if (typeof rates !== "object")
    return unknownCost(lacking(NO_PRICE[rates ?? "model"]), call, ledger);

  const cacheRead = rates.cacheRead === undefined ? null : tokens.cacheRead;
  const cacheWrite = rates.cacheWrite === undefined ? null : tokens.cacheWrite;
  const reasoning = rates.reasoning === undefined ? null : tokens.reasoning;
  const uncounted = unknownOf(unknownOf(cacheRead, cacheWrite), unknownOf(reasoning, output));
  const billed: Billed = {
    input,
    output: Math.max(knownPart(output), knownPart(reasoning)),
    cacheRead: knownPart(cacheRead),
    cacheWrite: knownPart(cacheWrite),
    reasoning: knownPart(reasoning),
  };
  let doubt = call.unpriced;
  for (const part of PRICED_COUNTS) {
    const count = call[part];
    if (typeof count === "number") billed[part] = count;
    else if (count) doubt ??= count;
  }
  billed.cacheWriteHour &&= Math.min(billed.cacheWriteHour, knownPart(cacheWrite));
  if (!isFullyPriced(billed, rates)) doubt ??= NO_PRICE.part;

  const price = priceOf(billed, uncounted ? lowestRates(rates, tokens) : rates);
  const why = unknownOf(
    uncounted,
    doubt && (doubt.cause === "unpriced" ? lacking(doubt) : ledger.unknown("cost", doubt, call)),
  );
  return { usd: why ? unknownWith(why.gaps, price) : price, priceSource: rates.source };
}

const ESTIMATE_DIFFERS: MissingReason = {
  cause: "contradictory",
  detail: "the agent's own estimate differs from the list price of its tokens",
  fix: "Mend the agent's price for the model, or give the price that you pay with --prices.",
};

/** An agent's estimate stands unless the list price of the same tokens says otherwise. */
export function checkEstimate(estimate: number, listed: Cost, at: Position, ledger: Ledger): Cost {
  const { usd } = listed;
  if (typeof usd !== "number" || Math.abs(usd - estimate) <= estimate * COST_ROUNDING) {
    return { usd: estimate, priceSource: RECORDED };
  }
  if (!String(listed.priceSource).startsWith(PUBLISHED_TABLE)) return listed;
  const atLeast = Math.min(usd, estimate);
  return { usd: ledger.unknown("cost", { ...ESTIMATE_DIFFERS, atLeast }, at), priceSource: null };
}
