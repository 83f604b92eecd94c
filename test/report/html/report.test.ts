import { expect, test } from "vitest";
import { auditSide } from "../../../src/plan/sides.ts";
import { renderHtmlComparison } from "../../../src/report/html/comparison.ts";
import { renderHtml } from "../../../src/report/html/report.ts";
import { logName } from "../../../src/report/html/sections/summary.ts";
import { renderText } from "../../../src/report/text/audit.ts";
import { auditEvents, auditRows } from "../../support/example.ts";
import { BUSY_RUN, THIN_RUN } from "../example-runs.ts";
import { pageFor, pageOf } from "./pages.ts";

const between = (html, start, end) => html.split(start)[1].split(end)[0];
const picture = (html, title) => between(html, `<b>${title}</b>`, "</figure>");
const textOf = (html) => html.replace(/<[^>]+>/g, " ").replace(/\s+/g, " ");

/** The classes of a picture's marks, which unlike its key have a place. */
const marks = (html) => [...html.matchAll(/class="([\w ]+)" x1?=/g)].map(([, kind]) => kind);

test("draws each call with its outcome, then the last edit and the tail", async () => {
  expect(marks(picture(await pageFor(BUSY_RUN), "Tool calls"))).toEqual([
    ...["failed", "ok", "ok", "edit", "rule"],
    ...["tail", "ok", "repeat"],
  ]);
});

test("draws the context's jumps and compactions", async () => {
  const context = picture(await pageFor(BUSY_RUN), "Context size by step");
  expect(marks(context)).toEqual(["ok", "ok", "jumped", "jump", "ok", "rule"]);
  expect(context).toContain("the largest held 9,000 tokens");
});

test("draws what is unknown as unknown, never as zero", async () => {
  const html = await pageFor(THIN_RUN);
  expect(marks(picture(html, "Context size by step"))).toEqual(["hatched"]);
  expect(marks(picture(html, "Tool calls"))).toContain("hatched hole");
  expect(textOf(picture(html, "Session tree"))).toMatch(
    /main session ≥3 unknown unknown unknown gone subagent · its log is absent unknown unknown/,
  );
});

test("a format with no place for tokens does not show them as zero", async () => {
  const never = { "input-tokens": { never: true }, "output-tokens": { never: true } };
  const audit = await auditRows([["toolCalls", "a", "1", { tool: "read", order: 1 }]], {}, never);
  expect(textOf(picture(pageOf(audit), "Session tree"))).toContain("1 unknown unknown unknown");
});

test("a long run's pictures stay small, and keep its one failure", async () => {
  const steps = Array.from({ length: 3000 }, (_, step) => [
    { response: {} },
    { call: { tool: `tool-${step % 50}`, status: step === 1234 ? "error" : "ok" } },
  ]);
  const html = await pageFor(steps.flat());
  expect(marks(picture(html, "Tool calls")).filter((kind) => kind === "failed")).toHaveLength(1);
  expect(html.length).toBeLessThan(500_000);
});

test("a mark names each of its calls, with its file and line", async () => {
  const calls = Array.from({ length: 300 }, (_, at) => ({
    call: { status: at === 1 ? "error" : "ok" },
  }));
  expect(picture(await pageFor(calls), "Tool calls")).toContain(
    "<title>read · failed · 500ms · records:2&#10;read · 500ms · records:1</title>",
  );
});

test("a killed run says at the top where it got stuck", async () => {
  const top = (html) => textOf(between(html, "<main>", 'class="strip"'));
  const killed = [{ prompt: {} }, { call: { tool: "bash", unfinished: true } }];
  expect(top(await pageFor(killed))).toMatch(
    /Where did it get stuck\? .*1 call with no result: bash 1 records:2/,
  );
  expect(top(await pageFor(BUSY_RUN))).not.toContain("stuck");
});

test.each([
  [1, ["logs/a.jsonl", "logs/a.jsonl"], "logs/a.jsonl"],
  [3, ["logs/may/a.jsonl", "logs/may-2/b.jsonl"], "logs/"],
  [2, ["C:\\logs\\a.jsonl", "C:\\logs\\b.jsonl"], "C:\\logs\\"],
  [3, ["/a/a.jsonl", "/b/b.jsonl"], "/a/a.jsonl and 2 more files"],
])("names a log of %d files from %j", (count, files, name) => {
  expect(logName({ log: { records: 1, files: count }, questions: [] }, files)).toBe(name);
});

test("a schema's page speaks of no log's cases, and has every step of a fix", async () => {
  const { audit } = await auditSide("examples/schemas/proposed.schema.json", {});
  const html = renderHtml(audit);
  expect(html).toContain('<p class="subject">examples/schemas/proposed.schema.json</p>');
  expect(html).not.toContain("holds no case");
  expect(between(html, "<main>", "</main>")).not.toContain("`");
  const how = ["One.", "Two.", "Three.", "Four."];
  const fixes = between(
    renderHtml({ ...audit, fixes: [{ ...audit.fixes[0], how }] }),
    "data-fixes>",
    "</ol>",
  );
  expect(textOf(fixes)).toContain("One. Two. Three. 1 more step Four.");
});

test("a comparison says what was left out, which side is at best, and the fixes", async () => {
  const sides = ["examples/thin.jsonl", "otel-genai"].map((side) =>
    auditSide(side, { without: ["prompt"] }),
  );
  const html = renderHtmlComparison(await Promise.all(sides));
  const top = textOf(between(html, "<main>", "<section"));
  expect(top).toMatch(/without prompt/);
  expect(top).toMatch(/otel-genai This scheme would answer \d+ of \d+ questions At best/);
  expect(textOf(between(html, 'id="fixes"', "</section>"))).toMatch(
    /thin.jsonl \+\d+ Record .*otel-genai \+\d+ Record /,
  );
});

test("many runs lead with their mean, and with a fix that one bad run does not hide", async () => {
  const records = [
    { call: { session: "a", status: null } },
    { call: { session: "b" } },
    { lost: { session: "b" } },
    { call: { session: "c" } },
    { call: { session: "d" } },
  ];
  const text = textOf(
    pageOf(await auditEvents(records, { only: ["tool-failures", "tool-calls"] })),
  );
  expect(text).toContain("The average run answers 1.3 of 2 questions");
  expect(text).toMatch(/1\.3 answered per run/);
  expect(text).toContain("+0.25 Record whether each call succeeded");
});

test("renders a saved audit, with no pictures", async () => {
  const { auditor: _, ...audit } = await auditEvents(BUSY_RUN);
  const html = renderHtml(JSON.parse(JSON.stringify(audit)));
  expect(html).toContain("1 failed call of 5");
  expect(html).not.toContain("<figure");
});

test("a question's first gap is the one that the terminal lists first", async () => {
  // More calls lack a result, but the lost record costs more questions.
  const records = [{ call: { result: null } }, { call: { result: null } }, { lost: {} }];
  const audit = await auditEvents(records, { only: ["tool-results", "tool-calls"] });
  const [commonest, costliest] = audit.asked["tool-results"].missing.map(({ message }) => message);
  for (const report of [renderText(audit, { width: 200 }), textOf(pageOf(audit))]) {
    expect(report.indexOf(costliest)).toBeLessThan(report.indexOf(commonest));
  }
});
