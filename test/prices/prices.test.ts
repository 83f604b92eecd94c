import { join } from "node:path";
import { calcPrice, waitForUpdate } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findModel } from "../../src/prices/find-model.ts";
import { publishedPrices } from "../../src/prices/published.ts";
import { priceOf } from "../../src/prices/rates.ts";
import { auditRows } from "../support/example.ts";
import { folderWith } from "../support/files.ts";

const MODELS = [
  "claude-sonnet-4-5",
  "claude-opus-4-6",
  "gpt-4o",
  "gpt-5.5",
  "gemini-2.5-pro",
  "deepseek-v4-flash",
];

test("a price equals the table's own reckoning, at any size and time", () => {
  const prices = publishedPrices();
  const part = fc.oneof(fc.nat(150_000), fc.constantFrom(0, 200_000, 272_000));
  const parts = fc.tuple(part, part, part, part, part);
  const times = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2027, 0) });
  fc.assert(
    fc.property(fc.constantFrom(...MODELS), parts, times, (model, counts, time) => {
      const [fresh, cacheRead, short, cacheWriteHour, output] = counts;
      const cacheWrite = short + cacheWriteHour;
      const input = fresh + cacheRead + cacheWrite;
      const usage = {
        input_tokens: input,
        output_tokens: output,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        cache_write_1h_tokens: cacheWriteHour,
      };
      const billed = { input, output, cacheRead, cacheWrite, cacheWriteHour, reasoning: 0 };
      expect(priceOf(billed, prices({ model, time, input }))).toBeCloseTo(
        calcPrice(usage, model, { timestamp: new Date(time) }).total_price,
        9,
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});

/** The names that a rule of the table spells out. */
const namesIn = ({ or, and, regex: _, ...text }) =>
  or?.flatMap(namesIn) ?? (and ? [and.flatMap(namesIn).join("-")] : Object.values(text));

const PROVIDERS = await waitForUpdate();

test("every name in the table finds the model that the package finds", () => {
  for (const { id: providerId, models } of PROVIDERS) {
    for (const name of new Set(models.flatMap(({ id, match }) => [id, ...namesIn(match)]))) {
      const compact = name.replace(/(20\d\d)-(\d\d)-(\d\d)/, "$1$2$3");
      for (const spelling of new Set([name, compact])) {
        const found = calcPrice({}, spelling, { providerId });
        if (found) expect(findModel(spelling, providerId)?.prices).toBe(found.model.prices);
      }
      if (name.includes("/")) continue;
      expect(findModel(name, undefined)?.prices, name).toBe(calcPrice({}, name)?.model.prices);
    }
  }
});

test.each([
  ["gpt-4o", "litellm"],
  ["azure/gpt-4o", "litellm"],
  ["gemini-2.5-pro", "google-vertex"],
  ["Claude-Sonnet-4-5", "Google"],
])("%s from %s is the model that the package finds", (model, providerId) => {
  expect(findModel(model, providerId).prices).toBe(
    calcPrice({}, model, { providerId }).model.prices,
  );
});

test("prices that depend on the time change when the package says that they do", () => {
  const prices = publishedPrices();
  for (const { id: provider, models } of PROVIDERS) {
    for (const { id: model, prices: periods } of models.filter((one) =>
      Array.isArray(one.prices),
    )) {
      const days = ["2025-01-01", ...periods.flatMap((one) => one.constraint?.start_date ?? [])];
      const hours = periods.flatMap(({ constraint: { start_time, end_time } = {} }) =>
        start_time ? [start_time, end_time] : "00:00:00Z",
      );
      const changes = days.flatMap((day) => hours.map((hour) => Date.parse(`${day}T${hour}`)));
      for (const time of changes.flatMap((change) => [change - 1, change])) {
        const options = { providerId: provider, timestamp: new Date(time) };
        const rate = calcPrice({}, model, options)?.model_price.input_mtok;
        expect(prices({ model, provider, time, input: 1 })?.input, model).toBe(rate?.base ?? rate);
      }
    }
  }
});

async function cost(facts, options) {
  const usage = { model: "gpt-4o", input: 1e6, output: 1e5, cacheRead: 0, ...facts };
  return (await auditRows([["modelCalls", "s", "1", usage]], options)).asked.cost;
}

test("the answer names the table and its date", async () => {
  expect((await cost({})).answer).toEqual({
    usd: 3.5,
    pricedBy: [expect.stringMatching(/^genai-prices .* of 20\d\d-/)],
  });
});

test("the user's prices win", async () => {
  const text = "date: 2027-02-03\nmodels:\n  gpt-4o: { input: 1, output: 2 }\n";
  const prices = join(folderWith({ "ours.yaml": text }), "ours.yaml");
  expect((await cost({}, { prices })).answer).toEqual({
    usd: 1.2,
    pricedBy: ["ours.yaml of 2027-02-03"],
  });
});

test.each([
  ["a model with no price", { model: "home-made" }, "cost"],
  ["a host with no prices", { provider: "my-own-server" }, "cost"],
  ["a price that depends on the hour", { model: "deepseek-v4-flash" }, "timestamps"],
])("%s leaves the cost unknown, with no $0", async (_, facts, evidence) => {
  const result = await cost(facts);
  expect(result.missing).toMatchObject([{ evidence }]);
  expect(result.atLeast).toBeUndefined();
});

test.each([
  ["reads", { cacheRead: undefined }, 1.25 + 1],
  ["writes", { model: "claude-sonnet-4-5" }, 6 + 2.25],
])("without cache %s, the cost is at least that at the cheaper rate", async (_, facts, usd) => {
  const result = await cost(facts);
  expect(result).toMatchObject({ missing: [{ evidence: "cache-tokens" }], atLeast: { usd } });
});

test.each([
  ["openai/gpt-4o", undefined, "gpt-4o"],
  ["models/gemini-2.5-pro", undefined, "gemini-2.5-pro"],
  ["anthropic/claude-sonnet-4-5", "anthropic", "claude-sonnet-4-5"],
])("%s from %s has the price of %s", (model, provider, bare) => {
  const prices = publishedPrices();
  const request = { time: Date.UTC(2026, 5), input: 1 };
  expect(prices({ ...request, model, provider })).toMatchObject(
    prices({ ...request, model: bare }),
  );
});

test("a host that the table does not know has no price, whatever the model", () => {
  expect(publishedPrices()({ model: "my-cluster/gpt-4o", input: 1 })).toBeUndefined();
});
