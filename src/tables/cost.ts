import {
  type Blank,
  blankAmong,
  blankOf,
  blankWith,
  isBlank,
  knownPart,
  type Value,
} from "../evidence/blank.ts";
import type { Ledger } from "../evidence/ledger.ts";
import { OF } from "../evidence/slots.ts";
import type { Position, Row } from "../model/facts.ts";
import { type PriceList, priceOf, type Rates } from "../prices/rates.ts";
import type { Spend, Tokens } from "./rows.ts";

export const RECORDED = "recorded in the log";

export type Cost = Pick<Spend, "usd" | "priceSource">;

/** For a lower bound, all that an unknown part might hold is priced at the cheaper rate. */
function lowestRates(rates: Rates, tokens: Tokens): Rates {
  const { cacheRead, cacheWrite, cacheWriteHour, reasoning, request, source } = rates;
  const input = Math.min(
    rates.input,
    ifUnknown(tokens.cacheRead, cacheRead),
    ifUnknown(tokens.cacheWrite, cacheWrite),
  );
  const output = Math.min(rates.output, ifUnknown(tokens.reasoning, reasoning));
  return { input, output, cacheRead, cacheWrite, cacheWriteHour, reasoning, request, source };
}

const ifUnknown = (part: Value<number>, rate = Infinity) => (isBlank(part) ? rate : Infinity);

const unknown = (why: Blank | undefined, call: Position, ledger: Ledger): Cost => ({
  usd: why ?? ledger.part<never>(OF.cost, undefined, call),
  priceSource: null,
});

/** What a call's tokens cost. A part that is unknown matters only if it has a rate of its own. */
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
    return unknown(blankAmong([input, output, model]), call, ledger);
  }

  const when = typeof time === "number" ? time : undefined;
  const rates = prices({ model, provider: call.provider, time: when, input });
  if (rates === "needs-time") return unknown(blankOf(time), call, ledger);
  if (!rates) {
    const fix = "Give the model's price in a file with --prices, or record each call's cost.";
    return unknown(
      ledger.blank(OF.cost, { cause: "unpriced", fix, hint: model }, call),
      call,
      ledger,
    );
  }
  const cacheRead = rates.cacheRead === undefined ? null : tokens.cacheRead;
  const cacheWrite = rates.cacheWrite === undefined ? null : tokens.cacheWrite;
  const reasoning = rates.reasoning === undefined ? null : tokens.reasoning;
  const lacking = blankOf(blankOf(cacheRead, cacheWrite), blankOf(reasoning, output));
  const forAnHour = typeof call.cacheWriteHour === "number" ? call.cacheWriteHour : 0;
  const billed = {
    input,
    output: Math.max(knownPart(output), knownPart(reasoning)),
    cacheRead: knownPart(cacheRead),
    cacheWrite: knownPart(cacheWrite),
    cacheWriteHour: Math.min(knownPart(cacheWrite), forAnHour),
    reasoning: knownPart(reasoning),
  };
  const price = priceOf(billed, lacking ? lowestRates(rates, tokens) : rates);
  return { usd: lacking ? blankWith(lacking.gaps, price) : price, priceSource: rates.source };
}
