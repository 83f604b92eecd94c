import type { ConditionalPrice, ModelPrice } from "@pydantic/genai-prices";
import { remembered } from "../model/remembered.ts";
import { below } from "../model/sorted.ts";
import { findModel } from "./find-model.ts";
import type { PriceList, Rates } from "./rates.ts";

/** The pinned release and the day it was published. A test keeps it in step with package.json. */
export const PUBLISHED_SOURCE = "genai-prices 0.1.13 of 2026-10-15";

const DAY_MS = 86_400_000;

function ratesAt(prices: ModelPrice, input: number): Rates | undefined {
  const rate = (key: string) => {
    const price = prices[key];
    if (typeof price !== "object") return price;
    return price.tiers.findLast(({ start }) => input > start)?.price ?? price.base;
  };
  const [inputRate, outputRate] = [rate("input_mtok"), rate("output_mtok")];
  if (inputRate === undefined) return undefined;
  return {
    input: inputRate,
    output: outputRate ?? 0,
    cacheRead: rate("cache_read_mtok"),
    cacheWrite: rate("cache_write_mtok"),
    cacheWriteHour: rate("cache_write_1h_mtok"),
    reasoning: rate("output_reasoning_mtok"),
    request: (rate("requests_kcount") ?? 0) / 1000,
    source: PUBLISHED_SOURCE,
  };
}

/** The rates for a request of any size. They change only where a tier starts. */
function bySize(prices: ModelPrice): (input: number) => Rates | undefined {
  const tiers = Object.values(prices).flatMap((price) =>
    typeof price === "object" ? price.tiers : [],
  );
  const starts = tiers.map(({ start }) => start).sort((a, b) => a - b);
  const rates = [...starts, Infinity].map((most) => ratesAt(prices, most));
  return (input) => rates[below(starts, input)];
}

const timeOfDay = (time: number) => ((time % DAY_MS) + DAY_MS) % DAY_MS;

/** Makes the function that says whether some prices hold at a time. */
function whenOf({ constraint }: ConditionalPrice): (time: number) => boolean {
  if (!constraint) return () => true;
  if (constraint.type === "start_date") {
    const start = Date.parse(constraint.start_date);
    return (time) => time >= start;
  }
  const start = Date.parse(`1970-01-01T${constraint.start_time}`);
  const length = timeOfDay(Date.parse(`1970-01-01T${constraint.end_time}`) - start);
  return (time) => timeOfDay(time - start) < length;
}

/** The prices of one model at one host. */
function pricesOf(model: string, provider: string | undefined): PriceList {
  const prices = findModel(model, provider)?.prices ?? {};
  if (!Array.isArray(prices)) {
    const ratesFor = bySize(prices);
    return ({ input }) => ratesFor(input);
  }
  const periods = prices.map((period) => ({
    holdsAt: whenOf(period),
    ratesFor: bySize(period.prices),
  }));
  return ({ time, input }) => {
    if (time === undefined) return "needs-time";
    return (periods.findLast(({ holdsAt }) => holdsAt(time)) ?? periods[0])?.ratesFor(input);
  };
}

/** List prices from the bundled table. Look-ups are remembered, as each searches all of it. */
export function publishedPrices(): PriceList {
  const hosts = new Map<string | undefined, Map<string, PriceList>>();
  return (request) => {
    const { model, provider } = request;
    const models = remembered(hosts, provider, () => new Map<string, PriceList>());
    return remembered(models, model, () => pricesOf(model, provider))(request);
  };
}
