import {
  calcPrice,
  findProvider,
  type ModelPrice,
  type PriceContext,
} from "@pydantic/genai-prices";
import { below, remembered } from "../model/collections.ts";
import { type PricedRequest, type PriceList, PUBLISHED_TABLE, type Rates } from "./rates.ts";

/** The pinned release and the day it was published. A test keeps it in step with package.json. */
export const PUBLISHED_SOURCE = `${PUBLISHED_TABLE} 0.1.13 of 2026-10-15`;

/** The table's name for each rate. */
const KEYS = {
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
  cacheWriteHour: "cache_write_1h_mtok",
  reasoning: "output_reasoning_mtok",
  audioInput: "input_audio_mtok",
  audioCacheRead: "cache_audio_read_mtok",
  audioOutput: "output_audio_mtok",
  imageInput: "input_image_mtok",
  imageOutput: "output_image_mtok",
  videoInput: "input_video_mtok",
  webSearches: "web_searches_kcount",
  fileSearches: "storage_searches_kcount",
  requests: "requests_kcount",
} satisfies Partial<Record<keyof Rates, string>>;

/** Names in OpenTelemetry's conventions, and SDKs' own, that the table does not match. */
const PROVIDER_IDS: readonly [RegExp, string][] = [
  [/^az(?:ure)?[._-]/, "azure"],
  [/^gcp\./, "google"],
  [/^(?:x_ai|xai\.)/, "x-ai"],
];

/** The table changes its prices only on a quarter of an hour. */
const PERIOD_MS = 900_000;

function ratesAt(prices: ModelPrice, input: number): Rates | undefined {
  const rate = (key: string) => {
    const price = prices[key];
    if (typeof price !== "object") return price;
    return price.tiers.findLast(({ start }) => input > start)?.price ?? price.base;
  };
  const inputRate = rate("input_mtok");
  if (inputRate === undefined) return undefined;
  const parts = Object.fromEntries(Object.entries(KEYS).map(([part, key]) => [part, rate(key)]));
  return { ...parts, input: inputRate, output: rate("output_mtok") ?? 0, source: PUBLISHED_SOURCE };
}

/** The rates for a request of any size. They change only where a tier starts. */
function bySize(prices: ModelPrice): PriceList {
  const starts = Object.values(prices)
    .flatMap((price) => (typeof price === "object" ? price.tiers : []))
    .map(({ start }) => start)
    .sort((a, b) => a - b);
  const rates = [...starts, Infinity].map((most) => ratesAt(prices, most));
  return ({ input }) => rates[below(starts, input)];
}

/** The model and provider under which the table has a price, if it has one. */
function findModel(given: string, host: string | undefined) {
  const name = given.toLowerCase().trim();
  const named = host?.toLowerCase().trim();
  const provider = PROVIDER_IDS.find(([pattern]) => pattern.test(named ?? ""))?.[1] ?? named;
  // Gateways write the host before the model's name, and Google's API writes `models/`.
  const [, prefix, bare] = /^([\w-]+)\/(.+)$/.exec(name) ?? [];
  const candidates = [{ model: name, provider }];
  if (bare) candidates.push({ model: bare, provider: provider ?? prefix?.replace(/^models$/, "") });
  for (const { model, provider: providerId } of candidates) {
    // A host that the table does not know may charge anything, unless it is the maker by another name.
    const maker = findProvider({ modelId: model })?.id;
    const aliases = maker && providerId?.includes(maker) ? [providerId, maker] : [providerId];
    for (const id of aliases) {
      const found = calcPrice({}, model, { providerId: id || undefined });
      if (found) return { model, providerId: id || undefined, info: found.model };
    }
  }
  return undefined;
}

const contextOf = (tier: string): PriceContext =>
  tier === "batch" ? { processing: tier } : { service_tier: tier };

/** The prices of one model at one host. */
function pricesOf({ model, provider }: PricedRequest): PriceList {
  const found = findModel(model, provider);
  if (!found) return () => undefined;
  const lookUp = (time: number, tier?: string) =>
    calcPrice({}, found.model, {
      providerId: found.providerId,
      timestamp: new Date(time),
      priceContext: tier === undefined ? undefined : contextOf(tier),
    })?.model_price ?? {};
  const listAt = (time: number, tier: string | undefined): PriceList => {
    const prices = lookUp(time, tier);
    // For a tier that it lacks, the table gives the standard prices.
    const lacksTier = tier !== undefined && JSON.stringify(prices) === JSON.stringify(lookUp(time));
    return lacksTier ? () => "tier" : bySize(prices);
  };

  const lists = new Map<string | number, PriceList>();
  return (request) => {
    const { tier, region, time } = request;
    if (region !== undefined) return "region";
    const varies = tier !== undefined || Array.isArray(found.info.prices);
    if (varies && time === undefined) return "needs-time";
    const period = varies ? Math.floor((time ?? 0) / PERIOD_MS) : 0;
    const key = tier === undefined ? period : `${period} ${tier}`;
    return remembered(lists, key, () => listAt(period * PERIOD_MS, tier))(request);
  };
}

/** List prices from the bundled table. Look-ups are remembered, as each searches all of it. */
export function publishedPrices(): PriceList {
  const hosts = new Map<string | undefined, Map<string, PriceList>>();
  return (request) => {
    const models = remembered(hosts, request.provider, () => new Map<string, PriceList>());
    return remembered(models, request.model, () => pricesOf(request))(request);
  };
}
