import { describe, expect, test } from "vitest";
import { auditMapped, draftOf } from "./support.ts";

const modelCall = {
  when: ["llm", "embedding"],
  model: "model",
  input: "input_tokens",
  output: "output_tokens",
};
const toolCall = { when: "tool", tool: "tool", arguments: "args" };
const mapping = { type: "type", events: { modelCall, toolCall } };
const llm = (input_tokens, more) => ({
  type: "llm",
  model: "gpt-4o",
  input_tokens,
  output_tokens: 5,
  ...more,
});
const ask = async (records, from = mapping) =>
  (await auditMapped({ "log.jsonl": records }, from)).asked;
const askDraft = async (records) => ask(records, await draftOf({ "log.jsonl": records }));

describe("a sample rate", () => {
  test.each([
    { sample_rate: 0.1 },
    { sample_rate: 10_000 },
    { SampleRate: "10" },
    { meta: { sampling: { ratio: 1 }, samplingRate: 0.5 } },
  ])("%j makes counts lower bounds, in a draft too", async (rate) => {
    const records = [llm(10, rate), llm(20, rate), llm(30, { ...rate, attempt: 1 })];
    for (const asked of [await ask(records), await askDraft(records)]) {
      expect(asked["token-usage"].atLeast.input).toBe(60);
      expect(asked["token-usage"].missing.map(({ cause }) => cause)).toContain("sampled");
    }
  });

  test.each([
    ["keeps all", [llm(10, { sample_rate: 1 })], {}],
    ["is that of a sound", [llm(10, { sample_rate: 16000 })], {}],
    ["is an argument", [llm(10), { type: "tool", tool: "plot", args: { sample_rate: 0.1 } }], {}],
    ["is ignored", [llm(10, { sample_rate: 0.1 })], { ignore: ["sample_rate"] }],
  ])("that %s spoils nothing", async (_, records, more) => {
    expect((await ask(records, { ...mapping, ...more }))["token-usage"].answer.input).toBe(10);
  });
});

test.each([
  { model: "text-embedding-3-small" },
  { model: "own", type: "embedding" },
  { model: "own", endpoint: "/v1/embeddings" },
])("the embedding %j has tokens but is no step, in a draft too", async (sign) => {
  const records = [llm(100), llm(7, { output_tokens: undefined, ...sign }), llm(200)];
  for (const asked of [await ask(records), await askDraft(records)]) {
    expect(asked["token-usage"].answer).toMatchObject({ input: 307, output: 10 });
    expect(asked["context-growth"].answer.steps.map(({ input }) => input)).toEqual([100, 200]);
  }
});

test("a table whose first mapped value comes late is read", async () => {
  const rows = Array.from({ length: 3000 }, () => `note,${"x".repeat(400)},`);
  const files = { "log.csv": ["type,text,tool", ...rows, "tool,,ls", ""].join("\n") };
  const { asked } = await auditMapped(files, { events: { toolCall: { tool: "tool" } } });
  expect(asked["tool-calls"].answer.count).toBe(1);
});
