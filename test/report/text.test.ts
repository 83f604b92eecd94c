import { expect, test } from "vitest";
import { say } from "../../src/catalog/says.ts";
import { renderComparison } from "../../src/report/compare.ts";
import { PLAIN } from "../../src/report/terminal.ts";
import { renderText } from "../../src/report/text/audit.ts";
import { agent, auditSpans, chat, specimen, tool } from "../formats/otlp/spans.ts";
import { auditEvents } from "../support/example.ts";
import { BUSY_RUN, manyRuns, THIN_RUN } from "./example-runs.ts";

const reportOf = async (spans, options = {}) => renderText(await auditSpans(spans, options));

test("a loss that bars most questions leads the gaps, and is told once", async () => {
  const report = await reportOf([agent("a", "gone", 0), chat("m", "a", 1, 100)]);
  expect(report).toMatch(/MISSING\n- a span's parent never came[\s\S]*?Blocks .* and \d\d more\n/);
  expect(report.match(/^- .*a span's parent never came/gm)).toHaveLength(1);
  expect(report.match(/Export every span/g)).toHaveLength(1);
});

test.each([
  ["one run", BUSY_RUN],
  ["a thin run", THIN_RUN],
  ["many runs", manyRuns(300)],
])(
  "the report of %s names every question in two screens, and tells all if verbose",
  async (_, log) => {
    const audit = await auditEvents(log);
    const lines = renderText(audit).split("\n");
    expect(lines.length).toBeLessThan(70);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(audit.questions.filter(({ id }) => !lines.join().includes(id))).toEqual([]);

    const verbose = renderText(audit, { colour: false, width: 1000, verbose: true });
    const untold = audit.questions
      .flatMap(({ summary, missing }) => [summary, ...missing.map(({ evidence }) => evidence)])
      .filter((text) => !verbose.includes(text));
    expect(untold).toEqual([]);
  },
);

test("many runs lead with shares, and the bound over all stands beside the exact figure", async () => {
  const calls = [
    ["a", "error"],
    ["b", "error"],
    ["b", "error"],
    ["b", null],
  ];
  const audit = await auditEvents(
    calls.map(([session, status]) => ({ call: { session, status } })),
  );
  const report = renderText(audit, { colour: false, width: 200 });
  expect(report.split("\n")[1]).toMatch(/^The average run answers \d+\.5 of/);
  expect(report).toContain(
    "████░░░░  50% What failed? tool-failures\n    answered for 1 of 2 runs: 1 failed call of 1: read 1; in all runs, at least 3 failed calls of 4\n",
  );
});

test("a comparison ranks many runs by their shares, though one bad run decides each verdict", async () => {
  const only = ["tool-failures", "tool-calls"];
  const side = async (name, statuses, without) => {
    const calls = statuses.map((status, n) => ({ call: { session: `run-${n}`, status } }));
    return { name, kind: "log", audit: await auditEvents(calls, { only, without }) };
  };
  const sides = [
    await side("old", [null, null, "ok"]),
    await side("new", [null, "ok", "ok"], ["cost"]),
  ];
  for (const format of ["text", "markdown"]) {
    const report = await renderComparison(sides, format, PLAIN);
    expect(report).toContain("2 logs differ on 1 of 2 questions");
    expect(report).toContain("new answers most: 1.7 questions for each run, against 1.3 for old.");
    expect(report).toContain("Audited without cost.");
    expect(report).toContain("0.67 for each run with tool-status: Record");
  }
  const { questions } = JSON.parse(await renderComparison(sides, "json", PLAIN));
  expect(questions[0]).toMatchObject({ differs: false, shares: [1 / 3, 2 / 3] });
});

test("tools that nobody has declared come as lines for the settings", async () => {
  const report = await reportOf(specimen(), { only: ["effects"] });
  expect(report).toContain("Saying what the tools do would answer");
  expect(report).toMatch(/\n( +)tools:\n\1 {2}"delegate": \{ does: … \}\n\1 {2}"read": /);
});

test("a missing price is not called a thing to record", async () => {
  const report = await reportOf([chat("m", null, 0, 100)], { only: ["cost"] });
  expect(report).toContain("A price for each model would answer 1 more question.");
});

test("a lower bound leaves out the figures of which nothing is known", async () => {
  const reads = [1, 2].map((n) => tool(`t${n}`, "a", n, "read", { path: "a" }));
  const report = await reportOf([agent("a", null, 0), ...reads], { only: ["repeat-was-waste"] });
  expect(report).toContain("unknown: at least 1 repeat\n");
});

test("the best fix is never one that nothing can make", async () => {
  const audit = await auditEvents([{ call: { result: null } }]);
  const advice = () => renderText(audit).match(/would answer .*\n +(.*)/)?.[1];
  expect(advice()).toBeDefined();
  for (const gap of audit.questions.flatMap(({ missing }) => missing)) gap.fixCode = "nothing";
  expect(advice()).toBeUndefined();
});

test("a long time is given in hours and minutes", () => {
  expect(say("{a|s}, {b|s}", { a: 9316.18, b: 0.031 })).toBe("2h 35m, 31ms");
});
