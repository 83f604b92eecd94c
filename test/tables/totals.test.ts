import { expect, test } from "vitest";
import { auditRows } from "../support/example.ts";

const response = (key, facts) => [
  "modelCalls",
  "s",
  key,
  { order: Number(key), model: "gpt-4o", input: 100, output: 10, cacheRead: 0, ...facts },
];
const total = (facts) => ["totals", "s", "t", { model: "gpt-4o", ...facts }];
const placeholder = { output: { cause: "placeholder", atLeast: 1 } };

test("a total answers where its parts cannot", async () => {
  const { asked } = await auditRows([
    response("1", placeholder),
    response("2"),
    total({ input: 200, output: 70 }),
  ]);
  expect(asked["token-usage"].answer).toMatchObject({ input: 200, output: 70, cacheRead: 0 });
  expect(asked["costliest-step"].verdict).toBe("unknown");
});

test("a total above its parts is a sign of loss", async () => {
  const { asked } = await auditRows([response("1"), total({ input: 300, output: 30 })]);
  expect(asked["model-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  expect(asked["token-usage"].answer).toMatchObject({ input: 300, output: 30, cacheRead: null });
  expect(asked["tool-calls"].verdict).toBe("answered");
});

test("a total below its parts is stale", async () => {
  const { asked } = await auditRows([
    response("1"),
    response("2"),
    total({ input: 100, output: 10, cost: 9 }),
  ]);
  expect(asked["token-usage"].answer.input).toBe(200);
  expect(asked.cost.answer.usd).toBeCloseTo(0.0007, 10);
});

test("a recorded cost wins, and prices that disagree with it are not shown", async () => {
  const { asked } = await auditRows([response("1"), total({ input: 100, output: 10, cost: 9 })]);
  expect(asked["tree-cost"].answer).toMatchObject({
    usd: 9,
    bySession: null,
    pricedBy: ["recorded in the log"],
  });
});

test("an unknown says which parts are exact", async () => {
  const { asked } = await auditRows([response("1", placeholder)]);
  expect(asked["token-usage"]).toMatchObject({
    atLeast: { input: 100, output: 1, reasoning: null },
    exact: ["input", "cacheRead"],
  });
});

test("a list price does not replace a recorded cost that contradicts itself", async () => {
  const cost = { cause: "contradictory", atLeast: 2 };
  const [table, session, key, facts] = response("1");
  const { asked } = await auditRows([[table, session, key, { ...facts, cost }]]);
  expect(asked.cost).toMatchObject({ verdict: "unknown", atLeast: { usd: 2 } });
});
