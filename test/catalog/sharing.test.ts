import fc from "fast-check";
import { expect, test } from "vitest";
import { measureOf } from "../../src/catalog/measure.ts";
import { Ranking } from "../../src/catalog/ranking.ts";
import { auditEvents } from "../support/example.ts";
import { folderWith } from "../support/files.ts";

const question = (id, answer, more = {}) => ({ id, ask: `${id}?`, needs: {}, answer, ...more });

async function ask(questions, log, options = {}) {
  const files = questions.map((one) => [`${one.id}.yaml`, JSON.stringify(one)]);
  const folder = folderWith(Object.fromEntries(files));
  return (await auditEvents(log, { questions: [folder], ...options })).asked;
}

const LOG = [
  { call: { result: "ab", status: "error" } },
  { call: { result: "abcdef" } },
  { call: { result: "abcdefgh", status: "error" } },
];

test("equal queries with different limits have their own answers", async () => {
  const big = { from: "toolCalls", where: { resultSize: { above: "$size" } }, count: true };
  const asked = await ask(
    [1, 7].map((size) => question(`over-${size}`, big, { params: { size } })),
    LOG,
  );
  expect([asked["over-1"].answer, asked["over-7"].answer]).toEqual([{ count: 3 }, { count: 1 }]);
});

test("what one question lacks does not spoil another that has the same figure", async () => {
  const calls = { from: "toolCalls", sum: "resultSize" };
  const needy = question("a-needy", calls, { needs: { usage: ["cost"] } });
  const asked = await ask([needy, question("b-modest", calls)], LOG, { without: ["cost"] });
  expect(asked["a-needy"]).toMatchObject({ verdict: "unknown", atLeast: { sum: 16 }, exact: [] });
  expect(asked["b-modest"]).toMatchObject({ verdict: "answered", answer: { sum: 16 } });
});

test("a later condition clears a row that an earlier one leaves in doubt", async () => {
  const failedAndOver = (above) => ({
    from: "toolCalls",
    where: { failed: true, resultSize: { above } },
    count: true,
  });
  const questions = [7, 8].map((size) => question(`over-${size}`, failedAndOver(size)));
  const asked = await ask(questions, LOG, { without: ["tool-status"] });
  expect(asked["over-7"].missing).toMatchObject([{ evidence: "tool-status" }]);
  expect(asked["over-8"].answer).toEqual({ count: 0 });
});

test("a ranking holds the first rows of a stable sort", () => {
  const limits = fc.integer({ min: 1, max: 6 });
  fc.assert(
    fc.property(fc.array(fc.nat(5)), limits, fc.boolean(), (sizes, limit, descending) => {
      const orderBy = descending ? "-size" : "size";
      const ranking = new Ranking(measureOf({ list: ["size"], orderBy, limit }));
      const rows = sizes.map((size, line) => ({ size, line }));
      for (const row of rows) ranking.add(row, row.size);
      const sorted = rows.toSorted((a, b) => (descending ? b.size - a.size : a.size - b.size));
      expect(ranking.rows).toEqual(sorted.slice(0, limit));
    }),
    { seed: 1 },
  );
});
