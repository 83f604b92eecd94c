import { type ConditionalPrice, calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import { remembered } from "../model/remembered.ts";
import { below } from "../model/sorted.ts";
import type { PriceList, Rates } from "./rates.ts";

/** The pinned release and the day it was published. A test keeps it in step with package.json. */
export const PUBLISHED_SOURCE = "genai-prices 0.1.13 of 2026-10-15";

/** The table's prices by the time of day change only on such boundaries. */
const QUARTER_HOUR = 15 * 60 * 1000;
const QUARTERS_A_DAY = 96;

function lookUp(model: string, provider: string | undefined, time: number | undefined) {
  const timestamp = time === undefined ? undefined : new Date(time);
  const named = provider && calcPrice({}, model, { providerId: provider, timestamp });
  if (named) return named;
  // A host that the table does not know may charge anything, unless it is the maker by another name.
  const maker = calcPrice({}, model, { timestamp });
  return !provider || (maker && provider.toLowerCase().includes(maker.provider.id)) ? maker : null;
}

/** Gateways write the host before the model's name, and Google's API writes `models/`. */
function lookUpRouted(model: string, provider: string | undefined, time: number | undefined) {
  const [, prefix, bare] = /^([\w-]+)\/(.+)$/.exec(model) ?? [];
  const whole = lookUp(model, provider, time);
  if (whole || !bare) return whole;
  return lookUp(bare, provider ?? (prefix === "models" ? undefined : prefix), time);
}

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

const ascending = (a: number, b: number) => a - b;

/** The rates for a request of any size. They change only where a tier starts. */
function bySize(prices: ModelPrice): (input: number) => Rates | undefined {
  const tiers = Object.values(prices).flatMap((price) =>
    typeof price === "object" ? price.tiers : [],
  );
  const starts = tiers.map(({ start }) => start).sort(ascending);
  const rates = [...starts, Infinity].map((most) => ratesAt(prices, most));
  return (input) => rates[below(starts, input)];
}

/** Makes the function that gives the same number to times at which a model's prices are the same. */
function periodFinder(prices: readonly ConditionalPrice[]): (time: number) => number {
  const days = prices
    .flatMap(({ constraint }) => (constraint?.type === "start_date" ? constraint.start_date : []))
    .map(Date.parse)
    .sort(ascending);
  const hourly = prices.some(({ constraint }) => constraint?.type === "time_of_date");
  return (time) => {
    const quarter = hourly ? Math.floor(time / QUARTER_HOUR) % QUARTERS_A_DAY : 0;
    return below(days, time, true) * QUARTERS_A_DAY + quarter;
  };
}

const UNPRICED: PriceList = () => undefined;

/** The prices of one model at one host. */
function pricesOf(model: string, provider: string | undefined): PriceList {
  const entry = lookUpRouted(model, provider, undefined);
  if (!entry) return UNPRICED;
  const { prices } = entry.model;
  if (!Array.isArray(prices)) {
    const ratesFor = bySize(prices);
    return ({ input }) => ratesFor(input);
  }
  const periodOf = periodFinder(prices);
  const periods = new Map<number, ReturnType<typeof bySize>>();
  return ({ time, input }) => {
    if (time === undefined) return "needs-time";
    const then = () => bySize(lookUpRouted(model, provider, time)?.model_price ?? {});
    return remembered(periods, periodOf(time), then)(input);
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
